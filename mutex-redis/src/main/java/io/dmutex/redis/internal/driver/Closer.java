package io.dmutex.redis.internal.driver;

/** A connection or a subscription. */
@FunctionalInterface
public interface Closer {
  /** Ends it, without blocking. */
  void close();
}
