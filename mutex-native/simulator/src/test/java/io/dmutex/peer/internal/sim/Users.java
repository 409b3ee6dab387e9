package io.dmutex.peer.internal.sim;

import io.dmutex.peer.internal.node.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/**
 * Threads on every machine that wait, try, give up, hold briefly or for leases, inspect and break.
 */
final class Users {
  static final List<String> NAMES = List.of("a", "b", "c");

  private final Simulation simulation;
  private final SplittableRandom random;
  private final long lease;
  private final int names;
  private final List<SimulatedAttempt> attempts = new ArrayList<>();
  private boolean stopped;

  Users(Simulation simulation, SplittableRandom random) {
    this.simulation = simulation;
    this.random = random;
    lease = simulation.settings().timing().lease().toNanos();
    names = 1 + random.nextInt(NAMES.size());
  }

  void start() {
    long meanGap = lease >> random.nextInt(1, 5);
    for (int machine = 0; machine < simulation.machines(); machine++) {
      actEvery(machine, meanGap);
    }
  }

  /** Makes no more attempts. Those that wait go on waiting, and release when granted. */
  void stop() {
    stopped = true;
  }

  List<SimulatedAttempt> attempts() {
    return attempts;
  }

  /** Makes an attempt that waits as long as it takes, and releases soon. */
  void waitPatiently(SimulatedProcess process, String name) {
    use(process.request(name, true, false));
  }

  private void actEvery(int machine, long meanGap) {
    simulation
        .clock()
        .after(
            random.nextLong(2 * meanGap),
            () -> {
              if (!stopped) {
                act(simulation.process(machine), NAMES.get(random.nextInt(names)));
                actEvery(machine, meanGap);
              }
            });
  }

  private void act(SimulatedProcess process, String name) {
    switch (random.nextInt(8)) {
      case 0 -> {
        Query query =
            random.nextInt(4) == 0
                ? Query.breakHold(name, SimulatedAttempt.ID)
                : Query.inspect(name);
        process.step(() -> process.node().query(query, new CompletableFuture<>()));
      }
      case 1, 2 -> use(process.request(name, false, false));
      case 3, 4, 5 -> {
        SimulatedAttempt attempt = process.request(name, true, random.nextInt(8) == 0);
        simulation.clock().after(random.nextLong(lease), attempt::end);
      }
      default -> waitPatiently(process, name);
    }
  }

  private void use(SimulatedAttempt attempt) {
    attempts.add(attempt);
    attempt.onAnswer(
        () -> {
          boolean lingers = !stopped && attempt.token() > 0 && random.nextInt(6) == 0;
          long time = random.nextLong(lingers ? 3 * lease : lease / 200);
          simulation.clock().after(time, attempt::end);
        });
  }
}
