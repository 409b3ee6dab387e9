package io.dmutex.peer.internal.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.internal.config.Timing;
import io.dmutex.peer.internal.algorithm.Scheme;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A simulation in which a test decides what happens. Every grant is still checked. */
final class Script {
  static final long LEASE = Timing.DEFAULT.lease().toNanos();
  static final long ROUND_TRIP = 20_000_000;

  final Simulation simulation;
  final Network network;

  /** Starts every process, and lets no time pass. */
  Script(Scheme scheme, int members, int guests) {
    simulation = new Simulation(Simulation.Settings.of(scheme, members, guests), 1);
    network = simulation.network();
    network.setDelay(ROUND_TRIP / 2, 0);
  }

  /** Returns a group in which every member is granting and every guest has a host. */
  static Script settled(Scheme scheme, int members, int guests) {
    Script script = new Script(scheme, members, guests);
    script.simulation.awaitFullView();
    script.pass(LEASE / 4);
    return script;
  }

  /** Returns the member with that rank in the latest view; the leader has rank 0. */
  SimulatedProcess ranked(int rank) {
    for (int slot = 0; ; slot++) {
      List<Integer> view = machine(slot).node().grantingView();
      if (machine(slot).isAlive() && !view.isEmpty()) {
        return machine(view.get(rank));
      }
    }
  }

  SimulatedProcess machine(int number) {
    return simulation.process(number);
  }

  /** Watches where a guest's next heartbeat goes. */
  SimulatedProcess hostOf(SimulatedProcess guest) {
    List<Integer> receivers = new ArrayList<>();
    network.setTap(
        (from, to, frame) -> {
          if (from == guest.machine()) {
            receivers.add(to);
          }
        });
    within(LEASE, () -> !receivers.isEmpty());
    return machine(receivers.get(0));
  }

  SimulatedAttempt ask(SimulatedProcess process, String name) {
    return process.request(name, /* waits= */ true, /* hurried= */ false);
  }

  SimulatedAttempt hold(SimulatedProcess process, String name) {
    SimulatedAttempt attempt = ask(process, name);
    within(2 * LEASE, attempt::isValid);
    return attempt;
  }

  void pass(long nanos) {
    simulation.clock().advance(nanos);
  }

  /** Lets time pass until the condition holds, and returns how much. */
  long within(long limit, BooleanSupplier condition) {
    long passed = 0;
    for (; !condition.getAsBoolean(); passed += ROUND_TRIP / 20) {
      assertThat(passed).as("nanoseconds waited").isLessThan(limit);
      pass(ROUND_TRIP / 20);
    }
    return passed;
  }

  /** Cuts every link between the machines whose bits are set and the others. */
  void split(int side) {
    for (int from = 0; from < simulation.machines(); from++) {
      for (int to = 0; to < simulation.machines(); to++) {
        if ((side >> from & 1) != (side >> to & 1)) {
          network.cut(from, to);
        }
      }
    }
  }

  void heal() {
    for (int from = 0; from < simulation.machines(); from++) {
      for (int to = 0; to < simulation.machines(); to++) {
        network.heal(from, to);
      }
    }
  }
}
