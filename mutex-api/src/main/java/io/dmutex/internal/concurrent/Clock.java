package io.dmutex.internal.concurrent;

/** A monotonic clock. Everything that decides by time asks one, so that a simulator can set it. */
@FunctionalInterface
public interface Clock {
  /** This machine's. */
  Clock SYSTEM = System::nanoTime;

  /** Returns nanoseconds since some fixed moment. Compare two values only by their difference. */
  long now();
}
