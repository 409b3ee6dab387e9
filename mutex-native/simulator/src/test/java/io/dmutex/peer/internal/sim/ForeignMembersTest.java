package io.dmutex.peer.internal.sim;

import static io.dmutex.peer.internal.sim.Script.LEASE;
import static io.dmutex.peer.internal.sim.Script.ROUND_TRIP;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.sim.SimulatedAttempt.State;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes of list and misconfigured processes, in orders that seeds seldom find. */
class ForeignMembersTest {
  private static final List<Integer> THREE = List.of(0, 1, 2);
  private static final List<Integer> FIVE = List.of(0, 1, 2, 3, 4);

  private final Script script = new Script(Scheme.CENTRAL, FIVE.size(), 0);

  ForeignMembersTest() {
    FIVE.forEach(machine -> script.machine(machine).crash());
  }

  @Test
  void aChangePausesGrantsForAboutTwoLeasesHoweverLateTheLastMemberMoves() {
    start(THREE, 0, 1, 2);
    SimulatedAttempt held = hold(0);
    start(FIVE, 2, 3, 4);
    SimulatedAttempt next = ask(4);
    script.pass(5 * LEASE);
    assertThat(held.isValid()).isTrue();

    start(FIVE, 1);

    script.within(LEASE * 9 / 4, next::isValid);
  }

  @Test
  void aShrinkWhoseLeaversStopFirstResumesWithAMajorityOfTheNewList() {
    start(FIVE, 0, 1, 2, 3, 4);
    hold(2);
    script.machine(3).crash();
    script.machine(4).crash();
    script.pass(2 * LEASE);

    start(THREE, 0, 1);

    script.within(LEASE * 9 / 4, ask(0)::isValid);
  }

  @Test
  void aGroupThatHasBeenMetIsWaitedForThroughAPartitionAndNamed() {
    start(THREE, 0, 1, 2);
    SimulatedAttempt held = hold(0);
    start(FIVE, 2, 3, 4);
    script.pass(LEASE / 4);

    script.split(0b00011);
    SimulatedAttempt next = ask(4);
    script.pass(10 * LEASE);

    assertThat(held.isValid()).isTrue();
    assertThat(next.state()).isEqualTo(State.WAITING);
    assertThat(script.machine(4).node().whyNotGranting())
        .hasMessageContainingAll("list", "fell silent");
  }

  @Test
  void groupsThatMeetTooLateEndAsOne() {
    script.split(0b00011);
    start(THREE, 0, 1);
    start(FIVE, 2, 3, 4);
    SimulatedAttempt ofThree = script.hold(script.machine(0), "one");
    SimulatedAttempt ofFive = script.hold(script.machine(4), "another");

    script.heal();
    script.pass(2 * LEASE);

    assertThat(ofThree.state()).isEqualTo(State.LOST);
    assertThat(ofFive.isValid()).isTrue();
  }

  /** The new group has counted 2 as out. If it came back, 3 and 4 would have a majority again. */
  @Test
  void aMemberThatAnotherGroupHasCountedAsOutStaysOut() {
    start(FIVE, 0, 1, 3, 4);
    hold(4);
    script.split(0b00100);
    start(FIVE, 2);
    script.pass(LEASE);
    for (int machine : new int[] {0, 1}) {
      script.network.heal(2, machine);
      script.network.heal(machine, 2);
    }
    start(THREE, 0, 1);
    script.pass(LEASE / 4);

    script.heal();
    script.split(0b00011);
    SimulatedAttempt ofOld = ask(4);
    ask(0);
    script.pass(5 * LEASE);

    assertThat(ofOld.state()).isEqualTo(State.WAITING);
  }

  @Test
  void aForeignMemberThatIsFirstMetOutOfItsViewMayStillHaveHolds() {
    start(List.of(0), 0);
    hold(0);
    script.split(0b001);
    script.split(0b010);
    start(THREE, 1, 2);
    script.pass(2 * LEASE);
    SimulatedAttempt next = ask(1);

    script.machine(0).feignSuspension(LEASE);
    script.pass(LEASE / 16);
    script.heal();

    script.within(3 * LEASE, next::isValid);
  }

  @Test
  void aMemberThatWasPausedThroughItsFirstLeaseLetsOthersFindItBeforeItGrants() {
    start(THREE, 0, 1);
    SimulatedAttempt held = hold(0);
    start(List.of(2), 2);
    SimulatedAttempt next = ask(2);

    script.machine(2).pause(2 * LEASE);
    script.pass(4 * LEASE);

    assertThat(held.isValid()).isTrue();
    assertThat(next.state()).isEqualTo(State.WAITING);
  }

  @ParameterizedTest(name = "its list has {0}")
  @ValueSource(ints = {1, 2, 5})
  void oneMisconfiguredProcessStopsNeitherAStartNorARestartNorARegrouping(int size) {
    List<Integer> wrong = IntStream.range(0, size).boxed().toList();
    start(wrong, 0);
    script.pass(2 * LEASE);
    start(THREE, 1, 2);
    SimulatedAttempt held = ask(1);
    script.within(LEASE * 5 / 4, held::isValid);

    for (int restarts = 0; restarts < 8; restarts++) {
      start(wrong, 0);
      SimulatedAttempt other = script.ask(script.machine(2), "other");
      script.within(2 * ROUND_TRIP, other::isValid);
      other.end();
      script.pass(LEASE / 3);
    }
    assertThat(held.isValid()).isTrue();

    script.machine(0).crash();
    script.split(0b010);
    script.pass(2 * LEASE);
    script.heal();
    script.within(LEASE * 5 / 4, ask(2)::isValid);
  }

  private void start(List<Integer> list, int... machines) {
    for (int machine : machines) {
      script.simulation.restart(machine, list);
    }
  }

  private SimulatedAttempt ask(int machine) {
    return script.ask(script.machine(machine), "lock");
  }

  private SimulatedAttempt hold(int machine) {
    return script.hold(script.machine(machine), "lock");
  }
}
