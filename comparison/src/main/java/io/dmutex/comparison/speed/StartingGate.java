package io.dmutex.comparison.speed;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.subject.Locks;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Starts a round in its steady state, since on a slow network it is too short to average out. Each
 * name is used beforehand, as its first use may create something on the server.
 *
 * <p>A hot round has a lead-in that is not measured. Its threads arrive one by one during the first
 * half of that, so that no client's threads stand together in the queue merely by starting at once.
 */
final class StartingGate {
  private final Workload workload;
  private final int runners;
  private final long leadIn;
  private final CountDownLatch ready;
  private final CompletableFuture<Long> start = new CompletableFuture<>();

  StartingGate(Workload workload, int runners, Duration roundTime) {
    this.workload = workload;
    this.runners = runners;
    leadIn = workload.isHot() ? roundTime.toNanos() / 4 : 0;
    ready = new CountDownLatch(runners);
  }

  /** Tells whether the round starts with the first runner's release, while the others queue. */
  boolean queuesRunners() {
    return workload.isContended() && !workload.isHot();
  }

  /** Returns when a runner should first ask for its lock, with the time of the round's start. */
  long pass(Locks.Named lock, int place) throws InterruptedException {
    try {
      if (!workload.isContended()) {
        lock.acquire().release();
      } else if (queuesRunners() && place == 0) {
        holdWhileOthersQueue(lock);
      }
    } finally {
      ready.countDown();
    }
    long startAt = start.join();
    if (workload.isHot()) {
      sleepUntil(startAt - leadIn + leadIn / 2 * place / runners);
    }
    return startAt;
  }

  /** Waits until the round has started, and returns that time. */
  long open(Duration patience) throws InterruptedException {
    try {
      if (!ready.await(patience.toNanos(), NANOSECONDS)) {
        throw new IllegalStateException("a round did not start in time");
      }
    } finally {
      start.complete(System.nanoTime() + leadIn);
    }
    sleepUntil(start.join());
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
    sleepUntil(startAt);
    held.release();
  }

  private static void sleepUntil(long time) {
    while (time - System.nanoTime() > 0) {
      LockSupport.parkNanos(time - System.nanoTime());
    }
  }
}
