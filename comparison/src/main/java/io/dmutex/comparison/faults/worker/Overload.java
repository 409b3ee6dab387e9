package io.dmutex.comparison.faults.worker;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Floods a client with short asynchronous waits, and with callbacks that block. */
final class Overload {
  private static final Duration SHORT_WAIT = Duration.ofMillis(20);

  /** More than the client has threads for. */
  private static final int BLOCKING_CALLBACKS = 1_000;

  private static final Duration PAUSE = Duration.ofMillis(1);

  private final MutexClient client;
  private final String prefix;
  private final CompletableFuture<Boolean> over = new CompletableFuture<>();
  private final AtomicInteger unfinished = new AtomicInteger();

  /** The flood's locks have names that start with the prefix. */
  Overload(MutexClient client, String prefix) {
    this.client = client;
    this.prefix = prefix;
  }

  /** Calls as fast as one thread can, and returns once every call has ended. */
  void runFor(Duration length) {
    long start = System.nanoTime();
    boolean blocked = false;
    for (long elapsed = 0; elapsed < length.toNanos(); elapsed = System.nanoTime() - start) {
      // Not from the start: once the callbacks are stuck, the client soon refuses every call.
      if (!blocked && elapsed > length.toNanos() / 2) {
        blocked = true;
        for (int i = 0; i < BLOCKING_CALLBACKS; i++) {
          ask(prefix + i, over::join);
        }
      }
      ask(prefix + "hot", () -> {});
    }
    over.complete(true);
    while (unfinished.get() > 0) {
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  private void ask(String name, Runnable callback) {
    try {
      CompletableFuture<Hold> asked = client.mutex(name).acquireAsync(SHORT_WAIT);
      Thread flooding = Thread.currentThread();
      unfinished.incrementAndGet();
      asked
          .whenComplete(
              (hold, failure) -> {
                // A future that is already complete runs this on the caller.
                if (!Thread.currentThread().equals(flooding)) {
                  callback.run();
                }
              })
          .thenCompose(Hold::releaseAsync)
          .whenComplete((released, failure) -> unfinished.decrementAndGet());
    } catch (MutexUnavailableException refusedAtTheDoor) {
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }
}
