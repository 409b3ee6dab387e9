package io.dmutex.redis.internal.driver;

/** A connection or a subscription. */
@FunctionalInterface
public interface Line {
  /** Ends it, without blocking. */
  void close();
}
