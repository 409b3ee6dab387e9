package io.dmutex.comparison.messages;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.results.Messages;
import io.dmutex.comparison.results.Speed;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.internal.config.Timing;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.sim.SimulatedAttempt;
import io.dmutex.peer.internal.sim.SimulatedTime;
import io.dmutex.peer.internal.sim.Simulation;
import io.dmutex.peer.internal.wire.Traffic.Kind;
import io.dmutex.peer.internal.wire.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The members' real code on a simulated network, where computing takes no time. */
final class SimulatedGroup {
  private static final long ROUND_TRIP = Network.LAN.addedRoundTrip().toNanos();
  private static final long HOLD = Workload.CONTENDED.hold().toNanos();
  private static final String NAME = "compare-000000000000";
  private static final long SEED = 1;
  private static final int TURNS = 4;

  private final Subject subject;
  private final int size;
  private final Simulation simulation;
  private final SimulatedTime clock;
  private final List<Double> waits = new ArrayList<>();
  private Count count = Count.NOTHING;
  private BusySpell spell = new BusySpell();
  private long upkeep;
  private long freeSince;

  SimulatedGroup(Subject subject, int size) {
    this.subject = subject;
    this.size = size;
    simulation =
        new Simulation(Simulation.Settings.of(Scheme.named(subject.toString()), size, 0), SEED);
    clock = simulation.clock();
  }

  Messages measure() {
    simulation.network().setDelay(ROUND_TRIP / 2, 0);
    simulation.awaitFullView();
    Duration rest = Timing.DEFAULT.lease().dividedBy(MessagesMeasure.HEARTBEATS_IN_A_LEASE);
    clock.advance(rest.toNanos());
    simulation
        .network()
        .setTap(
            (from, to, frame) -> {
              if (Kind.of(frame) == Kind.MESSAGE) {
                count = count.plus(new Count(1, Wire.bytesOf(frame).length));
              } else {
                upkeep++;
              }
            });
    clock.advance(rest.toNanos());
    double perSecond = (double) upkeep * 1e3 / (double) rest.toMillis();
    return new Messages(subject, size, /* simulated= */ true, idle(), loaded(), perSecond);
  }

  private Messages.Entry idle() {
    int leader = simulation.process(0).node().grantingView().get(0);
    Count before = count;
    double roundTrips = takeTurns(IntStream.of((leader + 1) % size), 1);
    return count.since(before).dividedBy(1, roundTrips);
  }

  private Messages.Entry loaded() {
    double roundTrips = takeTurns(IntStream.range(0, size), TURNS);
    return spell.perEntry(roundTrips);
  }

  /** Runs until the group is silent, and returns the median time for which the lock lay free. */
  private double takeTurns(IntStream members, int turnsEach) {
    spell = new BusySpell();
    waits.clear();
    freeSince = clock.now();
    int[] asking = members.toArray();
    Arrays.stream(asking).forEach(member -> enter(member, turnsEach));
    Count earlier;
    do {
      earlier = count;
      clock.advance(2 * ROUND_TRIP);
    } while (!count.equals(earlier));
    if (waits.size() != asking.length * turnsEach) {
      throw new IllegalStateException("the simulated group fell silent with members waiting");
    }
    return Speed.median(waits);
  }

  private void enter(int member, int turns) {
    SimulatedAttempt attempt = simulation.process(member).request(NAME, true, false);
    attempt.onAnswer(
        () -> {
          if (attempt.isValid()) {
            waits.add((double) (clock.now() - freeSince) / ROUND_TRIP);
            spell.granted(count);
            clock.after(HOLD, () -> leave(attempt, member, turns - 1));
          }
        });
  }

  private void leave(SimulatedAttempt attempt, int member, int turnsLeft) {
    freeSince = clock.now();
    attempt.end();
    if (turnsLeft > 0) {
      enter(member, turnsLeft);
    }
  }
}
