package io.dmutex.internal.lease.sim;

import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.spi.Limits;
import java.time.Duration;
import java.util.List;

/**
 * What a worker asks for.
 *
 * @param names only one for a permit
 * @param minHold in nanoseconds
 */
record Wish(List<String> names, int limit, long minHold) {
  Mutex mutexOf(MutexClient client) {
    MutexOptions options = MutexOptions.defaults().withMinHold(Duration.ofNanos(minHold));
    if (Limits.isPermit(limit)) {
      return client.semaphore(names.get(0), limit, options);
    }
    Mutex mutex = client.allOf(names, options);
    return limit == Limits.SHARED ? mutex.shared() : mutex;
  }

  boolean excludes(Wish other) {
    return Math.min(limit, other.limit) == Limits.EXCLUSIVE;
  }
}
