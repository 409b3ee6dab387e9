package io.dmutex.cli.internal.process;

/**
 * Decides from a hold's remaining validity when its work must stop. Times are nanoseconds from any
 * one origin.
 *
 * <p>The thresholds are fractions of the most validity seen, since a server may grant another lease
 * than was asked for. That peak is at most 7/8 of the lease.
 *
 * <pre>
 * validity left:  peak/6         peak/8               peak/24          0          -lease/8
 *                 we send TERM   the watchdog does,   both send KILL   the hold   the lock
 *                                if we have not                        is lost    passes on
 * </pre>
 *
 * <p>A healthy hold keeps 3/8 of the lease. Every backend promises to bear a stall of 1/5, and 3/8
 * - 1/5 > 7/8 * 1/6, so such a stall stops no work.
 */
final class Countdown {
  private static final int TERM_DIVISOR = 6;
  private static final int WATCHDOG_DIVISOR = 8;
  private static final int KILL_DIVISOR = 24;

  /** The client frees a lost lock after min(lease/8, 1 s). Work gets half, and KILL the rest. */
  private static final int LOSS_DIVISOR = 16;

  private static final long MAX_GRACE_AFTER_LOSS = 500_000_000;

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
    long afterLoss = Math.min(peak / LOSS_DIVISOR, MAX_GRACE_AFTER_LOSS);
    return remaining == 0 ? Math.min(grace, afterLoss) : grace;
  }

  /** Returns when the watchdog must send TERM. */
  long watchdogDeadline() {
    return validUntil - peak / WATCHDOG_DIVISOR;
  }

  /** Returns the time from the watchdog's TERM to its KILL. */
  long watchdogGrace() {
    return peak / WATCHDOG_DIVISOR - peak / KILL_DIVISOR;
  }

  /** Returns how far the watchdog's deadline may be off without changing the order above. */
  long tolerance() {
    return peak / KILL_DIVISOR / 2;
  }
}
