package io.dmutex.internal.concurrent;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** Waiting on the monotonic clock. */
public final class Waits {
  /** About 73 years: as good as for ever, yet safe to add to a {@code nanoTime} value. */
  public static final long FOR_EVER = Long.MAX_VALUE / 4;

  private static final Duration MAX = Duration.ofNanos(FOR_EVER);

  private Waits() {}

  /** Converts a duration, which counts as {@link #FOR_EVER} if it is longer. */
  public static long nanos(Duration duration) {
    return duration.compareTo(MAX) > 0 ? FOR_EVER : duration.toNanos();
  }

  /**
   * Tells whether the future completed, in any way, in time. Not through {@code get} or {@code
   * join}: on a thread of the common pool those run other tasks, which would share its locks.
   */
  public static boolean await(CompletableFuture<?> future, long nanos) throws InterruptedException {
    if (future.isDone()) {
      return true;
    }
    CountDownLatch done = new CountDownLatch(1);
    future.whenComplete((result, failure) -> done.countDown());
    return done.await(nanos, NANOSECONDS);
  }

  /** Like {@link #await}, but an interrupt stays set instead of ending the wait. */
  public static boolean awaitUninterruptibly(CompletableFuture<?> future, long nanos) {
    if (future.isDone()) {
      return true;
    }
    long deadline = System.nanoTime() + nanos;
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return await(future, deadline - System.nanoTime());
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
