package io.dmutex.cli.internal.process;

/**
 * Decides from a hold's remaining validity when its work must stop. Times are nanoseconds from the
 * work's start.
 *
 * <p>The thresholds are fractions of the most validity seen, since a server may grant another lease
 * than was asked for. That peak is at most seven eighths of the lease. A healthy hold keeps three
 * eighths, and more than a sixth through the stall of a fifth that every backend promises to bear,
 * so neither comes down to a sixth of the peak.
 */
final class Countdown {
  private static final int TERM_DIVISOR = 6;
  private static final int KILL_DIVISOR = 24;

  /** The client itself frees a lost lock within a second, however long the lease. */
  private static final long GRACE_AFTER_LOSS = 500_000_000;

  private long peak;
  private long remaining;
  private long observedAt;
  private long validUntil;

  /** Notes the validity that was read just after {@code now}; zero if the hold is lost. */
  void observe(long now, long validity) {
    observedAt = now;
    remaining = validity;
    peak = Math.max(peak, validity);
    if (validity > 0) {
      validUntil = now + validity;
    }
  }

  boolean isTimeToStop() {
    return remaining <= peak / TERM_DIVISOR;
  }

  /** Returns how long nothing can go wrong unannounced, but soon enough to see the peak. */
  long nextLook(long now) {
    return Math.min(validUntil - now - peak / TERM_DIVISOR, peak / 16);
  }

  /**
   * Returns how long work that is told to stop now may take. A lock that was taken away leaves at
   * most half a second; one that ran out while this process was paused leaves none.
   */
  long grace() {
    long left = Math.min(validUntil - observedAt, peak / TERM_DIVISOR);
    long grace = Math.max(0, left - peak / KILL_DIVISOR);
    return remaining == 0 ? Math.min(grace, GRACE_AFTER_LOSS) : grace;
  }
}
