package io.dmutex.contract.internal.run;

import io.dmutex.MutexUnavailableException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waiting that a busy machine slows down but does not fail. */
public final class Waiting {
  /** The wait for what must happen, but by no promised time. */
  public static final Duration MAX_WAIT = Duration.ofSeconds(45);

  /** Added to a promised time, for threads that are not scheduled at once. */
  public static final Duration SLACK = Duration.ofSeconds(2);

  /** A wait that is meant to run out. */
  public static final Duration SHORT_WAIT = Duration.ofMillis(200);

  private static final long MAX_PAUSE_MILLIS = 100;

  private Waiting() {}

  /** Returns the future's result, or throws its own failure unwrapped. */
  public static <T> T get(Future<T> future) throws Exception {
    try {
      return future.get(MAX_WAIT.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw new AssertionError("No result after " + MAX_WAIT, e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof Exception cause ? cause : e;
    }
  }

  /** Polls until the condition holds. */
  public static void until(String what, Callable<Boolean> condition) throws Exception {
    within(MAX_WAIT, what, condition);
  }

  /** Polls until the condition holds. Only a look that began after the limit can fail. */
  public static void within(Duration limit, String what, Callable<Boolean> condition)
      throws Exception {
    long start = System.nanoTime();
    for (long pause = 2; ; pause = Math.min(2 * pause, MAX_PAUSE_MILLIS)) {
      boolean late = since(start).compareTo(limit) > 0;
      if (condition.call()) {
        return;
      }
      if (late) {
        throw new AssertionError("Expected within " + limit + ": " + what);
      }
      Thread.sleep(pause);
    }
  }

  /** Returns a condition that does not hold while the backend is unavailable. */
  public static Callable<Boolean> onceAvailable(Callable<Boolean> condition) {
    return () -> {
      try {
        return condition.call();
      } catch (MutexUnavailableException notYet) {
        return false;
      }
    };
  }

  /** Returns the time since a reading of {@link System#nanoTime()}. */
  public static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }
}
