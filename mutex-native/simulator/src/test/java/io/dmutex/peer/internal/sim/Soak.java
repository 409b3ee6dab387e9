package io.dmutex.peer.internal.sim;

import io.dmutex.peer.internal.algorithm.Scheme;

/** Runs many seeds for {@code scripts/soak}. Arguments: algorithm, first seed, how many. */
public final class Soak {
  private static final int REPORT_EVERY = 5_000;
  private static final int MAX_FAILURES = 10;

  private Soak() {}

  public static void main(String[] arguments) {
    Scheme scheme = Scheme.named(arguments[0]);
    long first = Long.parseLong(arguments[1]);
    long count = Long.parseLong(arguments[2]);
    long startedAt = System.nanoTime();
    long grants = 0;
    int failures = 0;
    for (long done = 1; done <= count && failures < MAX_FAILURES; done++) {
      try {
        grants += SeededRun.run(scheme, first + done - 1).grants();
      } catch (AssertionError failure) {
        failures++;
        System.out.println(failure.getMessage());
        if (count == 1) {
          failure.getCause().printStackTrace(System.out);
        }
      }
      if (done % REPORT_EVERY == 0 || done == count) {
        System.out.printf(
            "%s: %d seeds, %d grants, %d failures, %d s%n",
            scheme, done, grants, failures, (System.nanoTime() - startedAt) / 1_000_000_000);
      }
    }
    System.exit(failures == 0 ? 0 : 1);
  }
}
