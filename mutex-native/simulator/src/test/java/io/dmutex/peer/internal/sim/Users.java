package io.dmutex.peer.internal.sim;

import static io.dmutex.spi.Limits.EXCLUSIVE;
import static io.dmutex.spi.Limits.SHARED;

import io.dmutex.peer.internal.node.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Threads on every machine that wait, try, give up, hold briefly or for leases, inspect and break.
 * In half of the runs some of their locks are shared or permits, and in half some have a minimum.
 * In a crowded run, many threads of one machine often want the same name at once.
 */
final class Users {
  static final List<String> NAMES = List.of("a", "b", "c");

  private static final int[][] MIXES_OF_LIMITS = {
    {EXCLUSIVE, SHARED, SHARED}, {2}, {2, 3}, {EXCLUSIVE, 2, 3, SHARED, SHARED}
  };

  private static final int MAX_CROWD = 8;

  private final Simulation simulation;
  private final SplittableRandom random;
  private final long lease;
  private final int names;
  private final int[] limits;
  private final boolean withMinimums;
  private final boolean crowded;
  private final List<SimulatedAttempt> attempts = new ArrayList<>();
  private boolean stopped;

  Users(Simulation simulation, SplittableRandom random, boolean mayHaveMinimums, boolean crowded) {
    this.simulation = simulation;
    this.random = random;
    this.crowded = crowded;
    lease = simulation.settings().timing().lease().toNanos();
    names = 1 + random.nextInt(NAMES.size());
    limits =
        random.nextBoolean()
            ? new int[] {EXCLUSIVE}
            : MIXES_OF_LIMITS[random.nextInt(MIXES_OF_LIMITS.length)];
    withMinimums = mayHaveMinimums && random.nextBoolean();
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
    use(process.request(name, true, false, anyLimit(), anyMinimum(lease / 50)));
  }

  private void actEvery(int machine, long meanGap) {
    simulation
        .clock()
        .after(
            random.nextLong(2 * meanGap),
            () -> {
              if (!stopped) {
                String name = NAMES.get(random.nextInt(names));
                int threads = crowded && random.nextInt(8) == 0 ? random.nextInt(2, MAX_CROWD) : 1;
                for (int thread = 0; thread < threads; thread++) {
                  act(simulation.process(machine), name);
                }
                actEvery(machine, meanGap);
              }
            });
  }

  private void act(SimulatedProcess process, String name) {
    switch (random.nextInt(8)) {
      case 0 -> administer(process, name);
      case 1, 2 -> use(process.request(name, false, false, anyLimit(), anyMinimum(4 * lease)));
      case 3, 4, 5 -> {
        boolean hurried = random.nextInt(8) == 0;
        SimulatedAttempt attempt =
            process.request(name, true, hurried, anyLimit(), anyMinimum(4 * lease));
        simulation
            .clock()
            .after(
                random.nextLong(lease), random.nextInt(8) == 0 ? attempt::discard : attempt::end);
      }
      default -> waitPatiently(process, name);
    }
  }

  private void administer(SimulatedProcess process, String name) {
    List<SimulatedAttempt> holds = simulation.checker().holdsOn(name);
    if (random.nextInt(4) == 0 && !holds.isEmpty()) {
      process.breakHold(holds.get(random.nextInt(holds.size())));
    } else {
      process.query(random.nextBoolean() ? Query.inspect(name) : Query.holders(name));
    }
  }

  private int anyLimit() {
    return limits[random.nextInt(limits.length)];
  }

  private long anyMinimum(long longest) {
    return withMinimums && random.nextInt(3) == 0 ? random.nextLong(longest) : 0;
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
