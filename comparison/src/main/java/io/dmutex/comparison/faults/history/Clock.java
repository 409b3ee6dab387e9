package io.dmutex.comparison.faults.history;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import java.time.Duration;

/**
 * Microseconds since a run began. All JVMs on a machine read the same monotonic clock, which each
 * worker has to prove when it starts.
 *
 * @param origin a value of {@link System#nanoTime()}
 */
public record Clock(long origin) {
  /** Returns a duration in this clock's unit. */
  public static long micros(Duration duration) {
    return MICROSECONDS.convert(duration);
  }

  /** Returns the time. */
  public long now() {
    return (System.nanoTime() - origin) / 1000;
  }
}
