package io.dmutex.comparison.faults.worker;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The one call by which a worker asks for a lock. */
@FunctionalInterface
public interface Locks {
  /** The locks that are contended for. On Redis Cluster they start on different shards. */
  List<String> NAMES = List.of("orders", "printer");

  /** Asks once if {@code maxWait} is zero, and otherwise waits. Empty means busy. */
  Optional<Hold> tryAcquire(String name, Duration maxWait) throws InterruptedException;

  /** Returns a client's locks, as they are. */
  static Locks of(MutexClient client) {
    return (name, maxWait) -> {
      Mutex mutex = client.mutex(name);
      return maxWait.isZero() ? mutex.tryAcquire() : mutex.tryAcquire(maxWait);
    };
  }
}
