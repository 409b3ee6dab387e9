package io.dmutex.comparison.migration;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Mutex;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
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

  /** Takes holds that belong to no thread, so that one thread can have two permits. */
  static Version using(Mutex mutex) {
    return () -> mutex.tryAcquire().orElse(null);
  }

  /** Takes the old version's permit and then ours, as the guide does. */
  static Version inTurn(Version theirs, Version ours) {
    return () -> {
      AutoCloseable first = theirs.tryLock();
      if (first == null) {
        return null;
      }
      AutoCloseable second = ours.tryLock();
      if (second == null) {
        first.close();
        return null;
      }
      return () -> {
        try (first) {
          second.close();
        }
      };
    };
  }

  /** Each refuses while the other holds, and they take turns under contention. */
  static void assertExcludeEachOther(Version one, Version other) throws Exception {
    assertExcludeEachOther(one, other, /* onlyReads= */ false);
  }

  /** If the first only reads, it gets one thread, as two would rightly hold together. */
  private static void assertExcludeEachOther(Version one, Version other, boolean onlyReads)
      throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      assertThat(entersBeside(one, other)).as("two holders").isFalse();
      assertThat(entersBeside(other, one)).as("two holders").isFalse();
      AtomicInteger counter = new AtomicInteger();
      List<Version> versions =
          onlyReads ? List.of(one, other, other) : List.of(one, other, one, other);
      CountDownLatch ready = new CountDownLatch(versions.size());
      List<Callable<Void>> workers = new ArrayList<>();
      for (Version version : versions) {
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

  /** Two versions' readers share with each other, and with neither's writer. */
  static void assertOnlyReadersShare(
      Version read, Version write, Version otherRead, Version otherWrite) throws Exception {
    assertThat(entersBeside(read, otherRead)).as("two readers").isTrue();
    assertThat(entersBeside(otherRead, read)).as("two readers").isTrue();
    assertExcludeEachOther(read, otherWrite, /* onlyReads= */ true);
    assertExcludeEachOther(otherRead, write, /* onlyReads= */ true);
    assertExcludeEachOther(write, otherWrite);
  }

  /** Two versions have two permits between them, whichever of them holds those. */
  static void assertShareTwoPermits(Version one, Version other) throws Exception {
    for (List<Version> holders :
        List.of(List.of(one, one), List.of(one, other), List.of(other, other))) {
      try (AutoCloseable first = holders.get(0).lock()) {
        for (Version rival : List.of(one, other)) {
          assertThat(entersBeside(holders.get(1), rival)).as("three holders").isFalse();
        }
      }
    }
  }

  private static boolean entersBeside(Version holder, Version rival) throws Exception {
    try (AutoCloseable held = holder.lock()) {
      FutureTask<Boolean> entered =
          new FutureTask<>(
              () -> {
                try (AutoCloseable second = rival.tryLock()) {
                  return second != null;
                }
              });
      new Thread(entered).start();
      return entered.get();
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
