package io.dmutex.comparison.migration;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;

/** Two versions of a service side by side, as in a rolling deploy. */
final class Fleet {
  private static final int TURNS = 10;

  private Fleet() {}

  /** One version's way to lock. */
  interface Version {
    /** Returns what releases the lock, or null if it is busy. */
    AutoCloseable tryLock() throws Exception;

    default AutoCloseable lock() throws Exception {
      for (AutoCloseable held = tryLock(); ; held = tryLock()) {
        if (held != null) {
          return held;
        }
        Thread.sleep(2);
      }
    }
  }

  static Version using(Lock lock) {
    return new Version() {
      @Override
      public AutoCloseable tryLock() {
        return lock.tryLock() ? lock::unlock : null;
      }

      @Override
      public AutoCloseable lock() throws InterruptedException {
        assertThat(lock.tryLock(90, SECONDS)).as("granted").isTrue();
        return lock::unlock;
      }
    };
  }

  /** Each refuses while the other holds, and they take turns under contention. */
  static void assertExcludeEachOther(Version one, Version other) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      assertRefused(one, other, threads);
      assertRefused(other, one, threads);
      AtomicInteger counter = new AtomicInteger();
      CountDownLatch ready = new CountDownLatch(4);
      List<Callable<Void>> workers = new ArrayList<>();
      for (Version version : List.of(one, other, one, other)) {
        workers.add(() -> increment(version, counter, ready));
      }
      for (Future<Void> worker : threads.invokeAll(workers)) {
        worker.get();
      }
      assertThat(counter).hasValue(workers.size() * TURNS);
    } finally {
      threads.shutdownNow();
    }
  }

  private static void assertRefused(Version holder, Version rival, ExecutorService threads)
      throws Exception {
    try (AutoCloseable held = holder.lock()) {
      Future<Boolean> entered =
          threads.submit(
              () -> {
                try (AutoCloseable second = rival.tryLock()) {
                  return second != null;
                }
              });
      assertThat(entered.get()).as("two holders").isFalse();
    }
  }

  private static Void increment(Version version, AtomicInteger counter, CountDownLatch ready)
      throws Exception {
    ready.countDown();
    ready.await();
    for (int i = 0; i < TURNS; i++) {
      try (AutoCloseable held = version.lock()) {
        int seen = counter.get();
        Thread.sleep(1);
        counter.set(seen + 1);
      }
    }
    return null;
  }
}
