package io.dmutex.internal.config;

import io.dmutex.internal.text.Durations;
import java.time.Duration;

/**
 * The two times that every client has.
 *
 * @param lease how long a dead holder blocks the others
 * @param timeout the bound on calls that have no {@code maxWait}
 */
public record Timing(Duration lease, Duration timeout) {
  private static final Duration MIN_LEASE = Duration.ofMillis(100);
  private static final Duration MIN_TIMEOUT = Duration.ofMillis(1);
  private static final Duration MAX = Duration.ofHours(24);

  /** A lease of 10 s and a time-out of 5 s. */
  public static final Timing DEFAULT = new Timing(Duration.ofSeconds(10), Duration.ofSeconds(5));

  /** Checks the limits. */
  public Timing {
    requireWithin("lease", lease, MIN_LEASE);
    requireWithin("timeout", timeout, MIN_TIMEOUT);
  }

  /** Returns a copy with another lease. */
  public Timing withLease(Duration lease) {
    return new Timing(lease, timeout);
  }

  /** Returns a copy with another time-out. */
  public Timing withTimeout(Duration timeout) {
    return new Timing(lease, timeout);
  }

  /**
   * Returns how much sooner a hold turns invalid than the backend frees its lock: room for clocks
   * that run at different rates, and for telling the holder first.
   */
  public Duration margin() {
    return Duration.ofNanos(lease.toNanos() / 8);
  }

  /**
   * Returns when a backend should fail an unanswered call with its own reason: just before the
   * engine would time it out without one.
   */
  public Duration explainAfter() {
    return Duration.ofNanos(timeout.toNanos() / 10 * 9);
  }

  private static void requireWithin(String option, Duration value, Duration shortest) {
    if (value.compareTo(shortest) < 0 || value.compareTo(MAX) > 0) {
      throw new IllegalArgumentException(
          "%s must be between %s and %s, not %s"
              .formatted(
                  option,
                  Durations.format(shortest),
                  Durations.format(MAX),
                  Durations.format(value)));
    }
  }
}
