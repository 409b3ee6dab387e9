package io.dmutex.peer.internal.sim;

import static io.dmutex.peer.internal.sim.Script.LEASE;
import static io.dmutex.peer.internal.sim.Script.ROUND_TRIP;
import static io.dmutex.spi.Limits.EXCLUSIVE;
import static io.dmutex.spi.Limits.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.MutexInfo;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.node.LockStatus;
import io.dmutex.peer.internal.node.MinimumTable;
import io.dmutex.peer.internal.node.Query;
import io.dmutex.peer.internal.sim.SimulatedAttempt.State;
import io.dmutex.peer.internal.view.ReliableLink;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the seeds cannot show: that a minimum hold also ends when it should. */
class MinimumHoldTest {
  private static final long FOR_LONG = 1000 * LEASE;

  @ParameterizedTest
  @EnumSource
  void itEndsOnTimeAndNotAtTheNextTick(Scheme scheme) {
    Script script = Script.settled(scheme, 3, 0);
    long minimum = 7 * ROUND_TRIP;
    hold(script, script.ranked(1), "job", EXCLUSIVE, minimum).end();
    SimulatedAttempt next = script.ask(script.ranked(2), "job");

    assertThat(script.within(LEASE, next::isValid)).isBetween(minimum - ROUND_TRIP, minimum);
  }

  @ParameterizedTest
  @EnumSource
  void itOutlivesAnyHolderThatIsKilledAndStillEndsOnTime(Scheme scheme) {
    for (int victim = 0; victim < 3; victim++) {
      Script script = Script.settled(scheme, 3, 1);
      SimulatedProcess holder = victim < 2 ? script.ranked(victim) : script.machine(3);
      SimulatedProcess survivor = script.ranked(2);
      hold(script, holder, "job", EXCLUSIVE, 3 * LEASE);
      holder.crash();
      SimulatedAttempt next = script.ask(survivor, "job");

      assertThat(script.within(4 * LEASE, next::isValid))
          .isBetween(3 * LEASE - 2 * ROUND_TRIP, 3 * LEASE + 4 * ROUND_TRIP);
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyFormOutlivesARollingRestartThatIsTooQuickForAViewToOpen(Scheme scheme) {
    Script script = Script.settled(scheme, 3, 0);
    List<SimulatedAttempt> holds =
        List.of(
            hold(script, script.machine(0), "exclusive", EXCLUSIVE, FOR_LONG),
            hold(script, script.machine(1), "permit", 2, FOR_LONG),
            hold(script, script.machine(2), "shared", SHARED, FOR_LONG));
    // The leader goes last, so that it must have passed on what it knows.
    for (SimulatedProcess member : List.of(script.ranked(2), script.ranked(1), script.ranked(0))) {
      script.simulation.restart(member.machine());
      script.pass(LEASE / 4);
    }
    script.simulation.awaitFullView();

    assertThat(list(script))
        .extracting(MutexInfo::token)
        .containsExactlyElementsOf(holds.stream().map(SimulatedAttempt::token).toList());
    assertThat(tryOnce(script, "exclusive", SHARED)).isEqualTo(State.BUSY);
    assertThat(tryOnce(script, "permit", 2)).isEqualTo(State.GRANTED);
    assertThat(tryOnce(script, "permit", SHARED)).isEqualTo(State.BUSY);
    assertThat(tryOnce(script, "shared", EXCLUSIVE)).isEqualTo(State.BUSY);
    script.machine(1).breakHold(holds.get(0));
    script.hold(script.machine(2), "exclusive");
  }

  @ParameterizedTest
  @EnumSource
  void aMemberThatMissedABreakDoesNotBringTheHoldBack(Scheme scheme) {
    for (int absent = 0; absent < 3; absent++) {
      Script script = Script.settled(scheme, 3, 0);
      SimulatedAttempt broken = hold(script, script.machine(0), "broken", EXCLUSIVE, FOR_LONG);
      broken.end();
      script.split(1 << absent);
      script.pass(2 * LEASE);
      SimulatedProcess present = script.machine((absent + 1) % 3);
      assertThat(answer(script, present.breakHold(broken))).hasSize(1);
      hold(script, present, "missed", EXCLUSIVE, FOR_LONG);

      present.crash();
      script.heal();
      script.pass(2 * LEASE);

      assertThat(list(script)).extracting(MutexInfo::name).containsExactly("missed");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aGuestThatDiedWhileItWaitedGetsNone(Scheme scheme) {
    Script script = Script.settled(scheme, 3, 1);
    SimulatedAttempt first = script.hold(script.machine(0), "job");
    script.machine(3).request("job", true, false, EXCLUSIVE, FOR_LONG);
    script.pass(5 * ROUND_TRIP);
    script.machine(3).crash();
    first.end();
    script.pass(5 * ROUND_TRIP);

    script.hold(script.machine(1), "job");
  }

  @ParameterizedTest
  @EnumSource
  void oneThatWasRecordedButNeverReportedIsRemovedWhenItsAttemptEnds(Scheme scheme) {
    for (int machine : new int[] {1, 3}) {
      Script script = Script.settled(scheme, 3, 1);
      SimulatedAttempt attempt =
          script.machine(machine).request("job", true, false, EXCLUSIVE, FOR_LONG);
      awaitRow(script);
      script.split(1 << machine);
      script.within(2 * LEASE, () -> attempt.state() == State.LOST);
      attempt.end();
      script.pass(LEASE);
      assertThat(list(script)).as("while it is cut off").hasSize(1);

      script.heal();
      script.pass(LEASE);
      assertThat(list(script)).isEmpty();
    }
  }

  /** Told "lost", the engine would try again, and its own first try would make that "busy". */
  @ParameterizedTest
  @EnumSource
  void aGuestsTryThatLosesItsMemberAfterAcceptingIsUnavailableAndLeavesNone(Scheme scheme) {
    Script script = Script.settled(scheme, 3, 1);
    SimulatedProcess guest = script.machine(3);
    int host = script.hostOf(guest).machine();
    SimulatedAttempt attempt = guest.request("job", false, false, EXCLUSIVE, FOR_LONG);
    awaitRow(script);
    script.network.cut(host, guest.machine());
    script.network.cut(guest.machine(), host);

    script.within(LEASE, () -> attempt.state() != State.WAITING);
    assertThat(attempt.state()).isEqualTo(State.REFUSED);
    attempt.end();
    script.hold(guest, "job");
  }

  @Test
  void pastTheLimitOneMoreIsRefusedAndThoseThatPassAreForgotten() {
    Script script = Script.settled(Scheme.CENTRAL, 2, 1);
    List<SimulatedAttempt> holds = new ArrayList<>();
    for (int i = 0; i < 10_000; i++) {
      holds.add(script.machine(i % 2).request("job" + i, true, false, EXCLUSIVE, LEASE));
    }
    script.pass(LEASE / 4);
    assertThat(holds).allMatch(SimulatedAttempt::isValid);
    holds.forEach(SimulatedAttempt::end);

    SimulatedAttempt refused = script.machine(2).request("more", true, false, EXCLUSIVE, LEASE);
    script.within(5 * ROUND_TRIP, () -> refused.state() == State.REFUSED);
    refused.end();
    script.hold(script.machine(2), "more").end();

    script.pass(LEASE);
    assertThat(list(script)).isEmpty();
    hold(script, script.machine(2), "more", EXCLUSIVE, LEASE);
  }

  private static SimulatedAttempt hold(
      Script script, SimulatedProcess process, String name, int limit, long minimum) {
    SimulatedAttempt attempt = process.request(name, true, false, limit, minimum);
    script.within(LEASE, attempt::isValid);
    return attempt;
  }

  private static State tryOnce(Script script, String name, int limit) {
    SimulatedAttempt attempt = script.ranked(1).request(name, false, false, limit, 0);
    script.within(LEASE, () -> attempt.state() != State.WAITING);
    return attempt.state();
  }

  private static List<MutexInfo> list(Script script) {
    return LockStatus.describeNames(answer(script, script.ranked(0).query(Query.list("", 10))));
  }

  private static List<LockStatus> answer(Script script, CompletableFuture<List<LockStatus>> call) {
    script.within(LEASE, call::isDone);
    return call.join();
  }

  /** Lets time pass until a member begins to record a minimum. */
  private static void awaitRow(Script script) {
    AtomicInteger rows = new AtomicInteger();
    script.network.setTap(
        (from, to, frame) -> {
          if (frame instanceof ReliableLink.Data data && data.body() instanceof MinimumTable.Add) {
            rows.incrementAndGet();
          }
        });
    script.within(LEASE, () -> rows.get() > 0);
  }
}
