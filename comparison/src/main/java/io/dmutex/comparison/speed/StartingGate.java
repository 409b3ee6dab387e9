package io.dmutex.comparison.speed;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.comparison.subject.Locks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Starts a round in its steady state, since on a slow network it is too short to average out. Each
 * name is used once beforehand, as its first use may create something on the server.
 */
final class StartingGate {
  private final boolean contended;
  private final CountDownLatch ready;
  private final CompletableFuture<Long> start = new CompletableFuture<>();

  StartingGate(int runners, boolean contended) {
    this.contended = contended;
    ready = new CountDownLatch(runners);
  }

  /** Returns when a runner should first ask for its lock, with the time of the round's start. */
  long pass(Locks.Named lock, boolean firstRunner) throws InterruptedException {
    try {
      if (!contended) {
        lock.acquire().release();
      } else if (firstRunner) {
        holdWhileOthersQueue(lock);
      }
    } finally {
      ready.countDown();
    }
    return start.join();
  }

  /** Waits until the round has started, and returns that time. */
  long open(Duration patience) throws InterruptedException {
    try {
      if (!ready.await(patience.toNanos(), NANOSECONDS)) {
        throw new IllegalStateException("a round did not start in time");
      }
    } finally {
      start.complete(System.nanoTime());
    }
    return start.join();
  }

  /**
   * Otherwise a coordinator would have its own lock many times before the first request arrived.
   */
  private void holdWhileOthersQueue(Locks.Named lock) throws InterruptedException {
    long askedAt = System.nanoTime();
    Locks.Held held = lock.acquire();
    long now = System.nanoTime();
    long startAt = now + 2 * (now - askedAt);
    start.complete(startAt);
    while (startAt - System.nanoTime() > 0) {
      LockSupport.parkNanos(startAt - System.nanoTime());
    }
    held.release();
  }
}
