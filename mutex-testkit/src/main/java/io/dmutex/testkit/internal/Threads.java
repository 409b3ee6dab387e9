package io.dmutex.testkit.internal;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Threads and pauses for callers that cannot throw {@link InterruptedException}. */
public final class Threads {
  private Threads() {}

  /** Starts a daemon thread whose name begins with {@code testkit-}. */
  public static Thread start(String name, Runnable body) {
    Thread thread = new Thread(body, "testkit-" + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Sleeps; an interrupt becomes an unchecked exception and stays set. */
  public static void sleep(Duration time) {
    try {
      TimeUnit.NANOSECONDS.sleep(time.toNanos());
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  /** Sets the interrupt flag again and returns an exception to throw. */
  public static IllegalStateException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new IllegalStateException("Interrupted", cause);
  }
}
