package io.dmutex.internal.concurrent;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/**
 * A clock, and a place to run short tasks that never block. The tasks run one at a time, so state
 * that only they touch needs no lock.
 */
public interface Scheduler extends Clock, Executor {
  /** Runs the task after those submitted before it, and never inside another. */
  @Override
  void execute(Runnable task);

  /** Runs the task after a delay, unless it is cancelled or the scheduler has stopped. */
  Future<?> after(long nanos, Runnable task);

  /** Runs the task again and again, even if it throws, until the scheduler stops. */
  default void every(long nanos, Runnable task) {
    after(
        nanos,
        () -> {
          every(nanos, task);
          task.run();
        });
  }

  /** Returns a future that completes when the given one does, or else after the delay. */
  default CompletableFuture<Void> atMost(long nanos, CompletableFuture<?> future) {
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
}
