package io.dmutex.peer.internal.sim;

import static io.dmutex.peer.internal.sim.Script.LEASE;
import static io.dmutex.peer.internal.sim.Script.ROUND_TRIP;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.sim.SimulatedAttempt.State;
import io.dmutex.peer.internal.view.MemberMessages;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How long starts, leaves and failures take, in simulated time. */
@Isolated("Collecting a quarter of a million attempts would pause the members of other tests")
class MembershipTest {
  private static final long A_FEW_ROUND_TRIPS = 8 * ROUND_TRIP;

  @ParameterizedTest
  @EnumSource
  void anyTwoOfThreeStartGrantingAfterALeaseAndOneNever(Scheme scheme) {
    for (int first = 0; first < 3; first++) {
      for (int second : List.of((first + 1) % 3, (first + 2) % 3)) {
        Script script = new Script(scheme, 3, 0);
        script.machine((first + 1) % 3).crash();
        script.machine((first + 2) % 3).crash();
        SimulatedAttempt attempt = script.ask(script.machine(first), "lock");
        script.pass(3 * LEASE);
        assertThat(attempt.state()).isEqualTo(State.WAITING);

        script.simulation.restart(second);
        assertThat(script.within(LEASE * 11 / 10, attempt::isValid)).isGreaterThan(LEASE);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCrashOfAnyHolderCostsALeaseAndNoOtherHold(Scheme scheme) {
    for (int rank = 0; rank < 3; rank++) {
      Script script = Script.settled(scheme, 3, 0);
      SimulatedProcess victim = script.ranked(rank);
      SimulatedAttempt bystander = script.hold(script.ranked((rank + 1) % 3), "other");
      script.hold(victim, "lock");
      SimulatedAttempt next = script.ask(script.ranked((rank + 2) % 3), "lock");

      victim.crash();
      script.within(LEASE * 11 / 10, next::isValid);
      script.pass(LEASE);
      assertThat(bystander.isValid()).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRollingRestartNeverWaitsForALease(Scheme scheme) {
    Script script = Script.settled(scheme, 3, 0);
    for (int slot : new int[] {0, 1, 2, 2, 1, 0}) {
      script.hold(script.machine(slot), "lock");
      SimulatedAttempt next = script.ask(script.machine((slot + 1) % 3), "lock");
      script.machine(slot).leave();
      script.within(A_FEW_ROUND_TRIPS, next::isValid);

      script.simulation.restart(slot);
      script.within(LEASE / 10, () -> script.machine(slot).node().grantingView().size() == 3);
      assertThat(next.isValid()).isTrue();
      next.end();
    }
  }

  @Test
  void oneBrokenLinkCostsOneMemberAndTheViewThenStays() {
    for (int from = 0; from < 5; from++) {
      for (int to : List.of((from + 1) % 5, (from + 3) % 5)) {
        Script script = Script.settled(Scheme.CENTRAL, 5, 0);
        script.network.cut(from, to);
        script.pass(2 * LEASE);
        assertThat(script.ranked(0).node().grantingView()).hasSize(4);

        AtomicInteger proposals = new AtomicInteger();
        script.network.setTap(
            (sender, receiver, frame) ->
                proposals.addAndGet(frame instanceof MemberMessages.Propose ? 1 : 0));
        script.pass(10 * LEASE);
        assertThat(proposals).hasValue(0);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aGuestsHoldOutlastsItsHostsLeaveAndItsWaitersMove(Scheme scheme) {
    Script script = Script.settled(scheme, 3, 1);
    SimulatedProcess guest = script.machine(3);
    SimulatedAttempt held = script.hold(guest, "lock");
    SimulatedAttempt second = script.ask(guest, "lock");
    SimulatedProcess host = script.hostOf(guest);

    host.leave();
    script.pass(LEASE / 2);
    assertThat(held.isValid()).isTrue();
    assertThat(host.isAlive()).isTrue();

    held.end();
    script.within(LEASE / 10, second::isValid);
    assertThat(host.isAlive()).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void aGuestsTryThatMovesIsNotCalledBusyByItsOwnLostGrant(Scheme scheme) {
    Script script = Script.settled(scheme, 3, 1);
    SimulatedProcess guest = script.machine(3);
    int host = script.hostOf(guest).machine();
    script.network.cut(host, guest.machine());
    SimulatedAttempt attempt = guest.request("lock", /* waits= */ false, /* hurried= */ false);
    script.network.cut(guest.machine(), host);

    script.within(LEASE, () -> attempt.state() != State.WAITING);
    assertThat(attempt.state()).isEqualTo(State.REFUSED);
    script.hold(guest, "lock");
  }

  @Test
  void aGuestThatRenewedABrokenHoldBeforeItHeardIsWaitedFor() {
    Script script = Script.settled(Scheme.CENTRAL, 1, 1);
    SimulatedProcess host = script.machine(0);
    SimulatedAttempt held = script.hold(script.machine(1), "lock");
    SimulatedAttempt next = script.ask(host, "lock");
    script.network.cut(0, 1);
    host.breakHold(held);
    script.pass(LEASE / 3);
    script.heal();

    script.within(LEASE / 4, () -> held.state() == State.LOST);
    assertThat(script.within(2 * LEASE, next::isValid)).isGreaterThan(LEASE * 3 / 4);
  }

  @Test
  void pastTheLimitAnAttemptIsRefusedAndTheHoldsAreSafe() {
    Script script = Script.settled(Scheme.CENTRAL, 1, 1);
    SimulatedAttempt first = script.hold(script.machine(0), "lock");
    for (int i = 1; i < 250_000; i++) {
      script.ask(script.machine(0), "lock");
    }

    assertThat(script.ask(script.machine(0), "other").state()).isEqualTo(State.REFUSED);
    SimulatedAttempt ofGuest = script.ask(script.machine(1), "other");
    script.within(2 * ROUND_TRIP, () -> ofGuest.state() == State.REFUSED);
    script.pass(LEASE);
    assertThat(first.isValid()).isTrue();
    first.end();
    script.hold(script.machine(1), "other");
  }
}
