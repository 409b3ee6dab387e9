package io.dmutex.internal.engine;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.spi.DaemonThreads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The engine's one clock thread. It runs no user code, so its deadlines are never held up. */
final class Timer {
  private static final Logger LOG = LoggerFactory.getLogger(Timer.class);

  private final ScheduledExecutorService scheduler;

  Timer(DaemonThreads threads) {
    scheduler = threads.scheduler("timer");
  }

  /** Runs the task after the delay, unless it is cancelled or the client has closed. */
  Future<?> after(long nanos, Runnable task) {
    try {
      return scheduler.schedule(task, nanos, NANOSECONDS);
    } catch (RejectedExecutionException closed) {
      return new CompletableFuture<Void>();
    }
  }

  void every(long nanos, Runnable task) {
    Runnable guarded =
        () -> {
          try {
            task.run();
          } catch (RuntimeException | Error e) { // Or the scheduler would never run it again.
            LOG.error("A periodic task of the lock client failed", e);
          }
        };
    scheduler.scheduleWithFixedDelay(guarded, nanos, nanos, NANOSECONDS);
  }

  /** Returns a future that completes when the given one does, or after the delay. */
  CompletableFuture<Void> atMost(long nanos, CompletableFuture<?> future) {
    CompletableFuture<Void> bounded = new CompletableFuture<>();
    if (future.isDone()) {
      bounded.complete(null);
      return bounded;
    }
    Future<?> limit = after(nanos, () -> bounded.complete(null));
    future.whenComplete(
        (result, failure) -> {
          limit.cancel(false);
          bounded.complete(null);
        });
    return bounded;
  }

  void stop() {
    scheduler.shutdownNow();
  }
}
