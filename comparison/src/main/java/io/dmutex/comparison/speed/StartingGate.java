package io.dmutex.comparison.speed;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.comparison.subject.Job;
import io.dmutex.comparison.subject.Locks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Starts a round in its steady state. On a slow network, a round is too short to average out. */
interface StartingGate {
  /** Returns when the runner should first ask, with the time at which the round starts. */
  long pass(Locks.Named lock) throws InterruptedException;

  /** Starts the round, and returns that time. */
  long open(Duration patience) throws InterruptedException;

  /** Has each runner use its name once, since the first use may create something on the server. */
  static StartingGate afterOneTurn(int runners) {
    CountDownLatch ready = new CountDownLatch(runners);
    CompletableFuture<Long> start = new CompletableFuture<>();
    return new StartingGate() {
      @Override
      public long pass(Locks.Named lock) throws InterruptedException {
        try {
          lock.acquire().release();
        } finally {
          ready.countDown();
        }
        return start.join();
      }

      @Override
      public long open(Duration patience) throws InterruptedException {
        try {
          if (!ready.await(patience.toNanos(), NANOSECONDS)) {
            throw new IllegalStateException("a round did not start in time");
          }
        } finally {
          start.complete(System.nanoTime());
        }
        return start.join();
      }
    };
  }

  /**
   * Holds the lock while the runners queue up, for twice as long as getting it took. Otherwise a
   * coordinator would have its own lock many times before the first request arrived.
   */
  static StartingGate behind(Locks.Named lock) {
    CompletableFuture<Long> start = new CompletableFuture<>();
    Job<Boolean> holder =
        Job.run(
            "starting a round",
            () -> {
              long askedAt = System.nanoTime();
              Locks.Held held = lock.acquire();
              long now = System.nanoTime();
              long startAt = now + 2 * (now - askedAt);
              start.complete(startAt);
              while (startAt - System.nanoTime() > 0) {
                LockSupport.parkNanos(startAt - System.nanoTime());
              }
              held.release();
            });
    return new StartingGate() {
      @Override
      public long pass(Locks.Named unused) {
        return start.join();
      }

      @Override
      public long open(Duration patience) throws InterruptedException {
        try {
          holder.await(patience);
          return start.join();
        } finally {
          start.cancel(false);
        }
      }
    };
  }
}
