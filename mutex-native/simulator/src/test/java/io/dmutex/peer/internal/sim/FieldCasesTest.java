package io.dmutex.peer.internal.sim;

import static io.dmutex.peer.internal.sim.Script.LEASE;
import static io.dmutex.peer.internal.sim.Script.ROUND_TRIP;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.sim.SimulatedAttempt.State;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What has gone wrong with other peer-to-peer locks. {@code EveryOrderTest} has the deadlock. */
class FieldCasesTest {
  private enum Departure {
    LEAVES,
    CRASHES,
    RESTARTS
  }

  @ParameterizedTest
  @EnumSource
  void inEverySplitOfFourOnlyASideOfThreeGrants(Scheme scheme) {
    for (int side = 1; side < 15; side++) {
      Script script = Script.settled(scheme, 4, 0);
      SimulatedAttempt held = script.hold(script.machine(0), "shared");
      script.split(side);
      SimulatedAttempt foreign = script.ask(script.machine(3), "shared");
      List<SimulatedAttempt> own =
          IntStream.range(0, 4).mapToObj(m -> script.ask(script.machine(m), "own" + m)).toList();
      script.pass(2 * LEASE);

      for (int member = 0; member < 4; member++) {
        assertThat(own.get(member).isValid())
            .as("member %d of split %d holds", member, side)
            .isEqualTo(isInMajority(member, side));
      }
      assertThat(held.state()).isEqualTo(isInMajority(0, side) ? State.GRANTED : State.LOST);
      assertThat(foreign.isValid()).isEqualTo(!isInMajority(0, side) && isInMajority(3, side));

      script.heal();
      script.simulation.awaitFullView();
      script.pass(LEASE);
      assertThat(held.isValid())
          .as("one holder after split %d", side)
          .isNotEqualTo(foreign.isValid());
    }
  }

  @ParameterizedTest
  @EnumSource
  void aReleaseThatIsLostAsTheLeaderChangesStillFreesOnlyItsLock(Scheme scheme) {
    for (Departure departure : Departure.values()) {
      Script script = Script.settled(scheme, 3, 0);
      SimulatedProcess leader = script.ranked(0);
      SimulatedProcess holder = script.ranked(2);
      SimulatedProcess other = script.ranked(1);
      SimulatedAttempt released = script.hold(holder, "released");
      SimulatedAttempt kept = script.hold(holder, "kept");
      SimulatedAttempt next = script.ask(other, "released");
      SimulatedAttempt blocked = script.ask(other, "kept");
      script.pass(5 * ROUND_TRIP);

      script.split(1 << holder.machine());
      released.end();
      depart(script, leader, departure);
      script.pass(ROUND_TRIP);
      script.heal();

      script.within(2 * LEASE, next::isValid);
      script.pass(2 * LEASE);
      assertThat(kept.isValid()).as("after the leader %s", departure).isTrue();
      assertThat(blocked.state()).isEqualTo(State.WAITING);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRequestThatArrivesAfterItsSenderHasGoneBlocksNobody(Scheme scheme) {
    for (Departure departure : Departure.values()) {
      for (long delay : new long[] {ROUND_TRIP, LEASE / 4, 2 * LEASE}) {
        Script script = Script.settled(scheme, 3, 0);
        SimulatedProcess leader = script.ranked(0);
        SimulatedProcess live = script.ranked(1);
        SimulatedProcess gone = script.ranked(2);
        script.network.setDelay(delay, 0);
        script.ask(gone, "lock");
        script.network.setDelay(ROUND_TRIP / 2, 0);
        // What follows travels on a new connection, and overtakes the request.
        script.network.overtake(gone.machine(), leader.machine());
        script.network.overtake(gone.machine(), live.machine());
        depart(script, gone, departure);
        script.pass(delay + ROUND_TRIP);

        script.hold(live, "lock");
      }
    }
  }

  private static void depart(Script script, SimulatedProcess member, Departure departure) {
    switch (departure) {
      case LEAVES -> member.leave();
      case CRASHES -> member.crash();
      case RESTARTS -> script.simulation.restart(member.machine());
    }
  }

  private static boolean isInMajority(int member, int side) {
    return Integer.bitCount(side) == ((side >> member & 1) == 1 ? 3 : 1);
  }
}
