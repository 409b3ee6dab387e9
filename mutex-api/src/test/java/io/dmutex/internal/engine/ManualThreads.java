package io.dmutex.internal.engine;

import io.dmutex.internal.concurrent.Suspensions;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Runs all of the engine's work on the test's thread, when the test moves the clock. */
final class ManualThreads implements SingleThread {
  private record Timer(long due, long order, Runnable task) {}

  private final Queue<Timer> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timer::due).thenComparingLong(Timer::order));
  private final long start = System.nanoTime();
  private long elapsed;
  private long scheduled;
  private final Suspensions suspensions = new Suspensions(this, () -> elapsed / 1_000_000);

  /** Moves the clock, and runs each task that falls due on the way. */
  void advance(Duration time) {
    long end = elapsed + time.toNanos();
    while (!timers.isEmpty() && timers.element().due() <= end) {
      Timer next = timers.remove();
      elapsed = next.due();
      next.task().run();
    }
    elapsed = end;
  }

  @Override
  public long now() {
    return start + elapsed;
  }

  @Override
  public void execute(Runnable task) {
    timers.add(new Timer(elapsed, scheduled++, task));
  }

  @Override
  public Future<?> after(long nanos, Runnable task) {
    FutureTask<Boolean> future = new FutureTask<>(task, true);
    timers.add(new Timer(elapsed + nanos, scheduled++, future));
    return future;
  }

  @Override
  public Suspensions suspensions() {
    return suspensions;
  }

  @Override
  public void stop(long nanos) {}
}
