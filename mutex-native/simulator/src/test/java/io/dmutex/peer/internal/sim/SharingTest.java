package io.dmutex.peer.internal.sim;

import static io.dmutex.peer.internal.sim.Script.LEASE;
import static io.dmutex.peer.internal.sim.Script.ROUND_TRIP;
import static io.dmutex.spi.Limits.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.MutexInfo;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.node.LockStatus;
import io.dmutex.peer.internal.node.Query;
import io.dmutex.peer.internal.wire.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What shared holds and permits cost, and that they fill the room there is. */
class SharingTest {
  @ParameterizedTest
  @CsvSource({
    "CENTRAL, 2147483647, 1, 3",
    "CENTRAL, 3, 1, 3",
    "RICART_AGRAWALA, 2147483647, 1, 12",
    "RICART_AGRAWALA, 3, 1, 16",
    "TOKEN_RING, 2147483647, 2.5, 22",
    "TOKEN_RING, 3, 2.5, 22"
  })
  void oneEntryAmongFiveAndSilenceWhileItHolds(
      Scheme scheme, int limit, double roundTrips, int messages) {
    Script script = Script.settled(scheme, 5, 0);
    AtomicInteger sent = new AtomicInteger();
    script.network.setTap(
        (from, to, frame) ->
            sent.addAndGet(Traffic.Kind.of(frame) == Traffic.Kind.MESSAGE ? 1 : 0));
    SimulatedAttempt hold = script.ranked(1).request("lock", true, false, limit, 0);

    assertThat(script.within(LEASE, hold::isValid)).isEqualTo((long) (roundTrips * ROUND_TRIP));
    script.pass(LEASE);
    hold.end();
    script.pass(LEASE);
    assertThat(sent).hasValue(messages);
  }

  @ParameterizedTest
  @CsvSource({"CENTRAL, 1", "RICART_AGRAWALA, 0.5", "TOKEN_RING, 1.5"})
  void theReadersBehindAWriterEnterTogether(Scheme scheme, double roundTrips) {
    Script script = Script.settled(scheme, 3, 0);
    SimulatedAttempt writer = script.hold(script.ranked(1), "lock");
    List<SimulatedAttempt> readers = askAll(script, 30, SHARED, /* hurried= */ false);
    script.pass(LEASE);
    writer.end();

    assertThat(script.within(LEASE, () -> count(readers) == 30))
        .isEqualTo((long) (roundTrips * ROUND_TRIP));
  }

  @ParameterizedTest
  @EnumSource
  void aShortWaitIsConfirmedAsQueuedOnlyIfThereIsNoRoom(Scheme scheme) {
    Script script = Script.settled(scheme, 5, 0);
    List<SimulatedAttempt> permits = askAll(script, 10, 9, /* hurried= */ true);
    script.pass(15 * ROUND_TRIP);

    assertThat(count(permits)).isEqualTo(9);
    assertThat(permits).allMatch(permit -> permit.wasQueued() != permit.isValid());
  }

  @ParameterizedTest
  @EnumSource
  void permitsOutliveTheLeaderAndOnlyItsOwnComeBack(Scheme scheme) {
    Script script = Script.settled(scheme, 3, 0);
    List<SimulatedAttempt> held = askAll(script, 3, 3, /* hurried= */ false);
    script.within(LEASE, () -> count(held) == 3);
    List<SimulatedAttempt> waiting = askAll(script, 6, 3, /* hurried= */ false);
    script.ranked(0).crash();
    script.pass(2 * LEASE);

    assertThat(count(held)).isEqualTo(2);
    assertThat(count(waiting)).isOne();
  }

  @Test
  void aBreakReachesAGuestWhoseOldSessionWasGrantedTheSameRequest() {
    Script script = Script.settled(Scheme.CENTRAL, 1, 1);
    SimulatedAttempt writer = script.hold(script.machine(0), "lock");
    SimulatedAttempt reader = script.machine(1).request("lock", true, false, SHARED, 0);
    script.pass(2 * ROUND_TRIP);
    // Long enough for the guest to give up its session, but not for the member to.
    script.split(1);
    script.pass(LEASE * 7 / 10);
    script.heal();
    script.pass(5 * ROUND_TRIP);
    writer.end();
    script.within(2 * ROUND_TRIP, reader::isValid);

    script.machine(0).breakHold(reader);
    script.pass(ROUND_TRIP);
    assertThat(reader.state()).isEqualTo(SimulatedAttempt.State.LOST);
  }

  @Test
  void aGuestIsShownMoreHoldersThanAFrameOrAWindowTakes() {
    Script script = Script.settled(Scheme.CENTRAL, 3, 1);
    List<SimulatedAttempt> permits = askAll(script, 4_502, 4_500, /* hurried= */ false);
    script.pass(LEASE / 4);
    CompletableFuture<List<LockStatus>> all = script.machine(3).query(Query.holders("lock"));
    CompletableFuture<List<LockStatus>> one = script.machine(3).query(Query.inspect("lock"));
    script.within(LEASE, () -> all.isDone() && one.isDone());

    List<Long> tokens =
        permits.stream().map(SimulatedAttempt::token).filter(token -> token > 0).sorted().toList();
    List<MutexInfo> holders = LockStatus.describeHolders(all.join());
    assertThat(holders.stream().map(MutexInfo::token).sorted().toList()).isEqualTo(tokens);
    assertThat(holders).allMatch(info -> info.holders() == 4_500 && info.waiters() == 2);
    assertThat(LockStatus.describeNames(one.join()))
        .singleElement()
        .extracting(MutexInfo::token, MutexInfo::holders, MutexInfo::waiters)
        .containsExactly(tokens.get(0), 4_500, 2);
  }

  private static List<SimulatedAttempt> askAll(
      Script script, int count, int limit, boolean hurried) {
    int members = script.simulation.settings().members();
    List<SimulatedAttempt> attempts = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      attempts.add(script.machine(i % members).request("lock", true, hurried, limit, 0));
      script.pass(1);
    }
    return attempts;
  }

  private static long count(List<SimulatedAttempt> attempts) {
    return attempts.stream().filter(SimulatedAttempt::isValid).count();
  }
}
