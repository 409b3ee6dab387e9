package io.dmutex.comparison.faults.worker;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.comparison.faults.history.Form;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** The one call by which a worker asks for a lock. */
@FunctionalInterface
public interface Locks {
  /** The locks that are contended for. On Redis Cluster they start on different shards. */
  List<String> NAMES = List.of("orders", "printer");

  /** Asks once if {@code maxWait} is zero, and otherwise waits. Empty means busy. */
  Optional<Hold> tryAcquire(String name, Form form, Duration maxWait) throws InterruptedException;

  /** Returns a client's locks, as they are. */
  static Locks of(MutexClient client) {
    return (name, form, maxWait) -> {
      Mutex mutex = mutex(client, name, form);
      return maxWait.isZero() ? mutex.tryAcquire() : mutex.tryAcquire(maxWait);
    };
  }

  /** For an exclusive hold, this calls only what the last release has. */
  private static Mutex mutex(MutexClient client, String name, Form form) {
    MutexOptions options =
        MutexOptions.defaults().withMinHold(Duration.of(form.minHold(), ChronoUnit.MICROS));
    if (form.isPermit()) {
      return client.semaphore(name, form.limit(), options);
    }
    Mutex mutex = client.mutex(name, options);
    return form.isExclusive() ? mutex : mutex.shared();
  }
}
