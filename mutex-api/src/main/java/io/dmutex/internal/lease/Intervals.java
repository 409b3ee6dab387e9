package io.dmutex.internal.lease;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.internal.config.Timing;

/** Every interval that follows from the lease, in nanoseconds. */
public record Intervals(Timing timing) {
  /** Returns how long the server keeps a key or a place that nobody renews. */
  public long lease() {
    return timing.lease().toNanos();
  }

  /** Returns how long a confirmation counts, from when its request was sent. */
  public long validity() {
    return lease() - timing.margin().toNanos();
  }

  /** Returns the time between renewals. */
  public long heartbeat() {
    return lease() / 4;
  }

  /** Returns the silence after which a connection is replaced, in time to renew on the next. */
  public long replyTimeout() {
    return within(lease() / 3, 250, 4000);
  }

  /** Returns the time allowed for each step of opening a connection. */
  public long connectTimeout() {
    return within(lease() / 3, 2000, 4000);
  }

  /** Returns the pause before a request that keeps failing is sent again. */
  public long retryDelay() {
    return within(lease() / 20, 10, 200);
  }

  private static long within(long nanos, long minMillis, long maxMillis) {
    return Math.max(
        MILLISECONDS.toNanos(minMillis), Math.min(nanos, MILLISECONDS.toNanos(maxMillis)));
  }
}
