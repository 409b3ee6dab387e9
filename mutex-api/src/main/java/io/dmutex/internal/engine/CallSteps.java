package io.dmutex.internal.engine;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.internal.concurrent.Waits;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of one asynchronous call on the callback threads. Those are limited, so if all of
 * them waited for such calls, none would be left to finish one. A callback that waits for a call
 * therefore runs its steps itself when the pool is full.
 */
final class CallSteps implements Executor {
  private static final long POLL = Duration.ofMillis(50).toNanos();

  private final Executor callbacks;
  private final Queue<Runnable> steps = new ConcurrentLinkedQueue<>();

  CallSteps(Executor callbacks) {
    this.callbacks = callbacks;
  }

  @Override
  public void execute(Runnable step) {
    steps.add(step);
    callbacks.execute(this::runOne);
  }

  /** Returns a future that helps this call along, as do the stages that users derive from it. */
  <T extends @Nullable Object> CompletableFuture<T> newFuture() {
    return new Result<>();
  }

  private boolean runOne() {
    Runnable step = steps.poll();
    if (step != null) {
      step.run();
    }
    return step != null;
  }

  private final class Result<T extends @Nullable Object> extends CompletableFuture<T> {
    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
      return new Result<>();
    }

    @Override
    public T join() {
      boolean interrupted = false;
      while (CallbackPool.isCurrent() && !isDone()) {
        try {
          help(Waits.FOR_EVER);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
      help(Waits.FOR_EVER);
      return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit)
        throws InterruptedException, ExecutionException, TimeoutException {
      return super.get(help(Math.min(unit.toNanos(timeout), Waits.FOR_EVER)), NANOSECONDS);
    }

    /**
     * On a callback thread, waits up to that long for the result. Returns the time that is left.
     */
    private long help(long nanos) throws InterruptedException {
      if (!CallbackPool.isCurrent() || isDone()) {
        return nanos;
      }
      long deadline = System.nanoTime() + nanos;
      CountDownLatch done = new CountDownLatch(1);
      whenComplete((value, failure) -> done.countDown());
      long left = nanos;
      while (left > 0 && !done.await(Math.min(left, POLL), NANOSECONDS)) {
        boolean ran = true;
        while (ran && CallbackPool.isCurrentFull()) {
          ran = runOne();
        }
        left = deadline - System.nanoTime();
      }
      return left;
    }
  }
}
