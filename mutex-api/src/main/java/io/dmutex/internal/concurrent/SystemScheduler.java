package io.dmutex.internal.concurrent;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;

/**
 * The scheduler outside a simulation. A task runs on the thread that submits it, as {@link
 * SerialExecutor} explains, and a delayed one on the scheduler's one thread.
 */
public final class SystemScheduler implements Scheduler {
  private final TimerThread timer;
  private final SerialExecutor serial;

  /** Creates an idle scheduler, whose thread has that role in its name. */
  public SystemScheduler(DaemonThreads threads, String role) {
    timer = new TimerThread(threads.factory(role));
    serial = new SerialExecutor(task -> timer.after(0, task));
  }

  @Override
  public long now() {
    return System.nanoTime();
  }

  @Override
  public void execute(Runnable task) {
    serial.execute(task);
  }

  @Override
  public Future<?> after(long nanos, Runnable task) {
    try {
      return timer.after(nanos, () -> serial.execute(task));
    } catch (RejectedExecutionException stopped) {
      return new CompletableFuture<Void>();
    }
  }

  @Override
  public void every(long nanos, Runnable task) {
    try {
      timer.every(nanos, new Repetition(task)::submit);
    } catch (RejectedExecutionException stopped) {
      // As for a delayed task.
    }
  }

  /** Drops the delayed tasks and lets the thread end. Tasks that others submit still run. */
  public void stop() {
    timer.stop();
  }

  /** A repeated task, which skips its turn while the last one is still queued. */
  private final class Repetition implements Runnable {
    private final Runnable task;
    private volatile boolean queued;

    Repetition(Runnable task) {
      this.task = task;
    }

    void submit() {
      if (!queued) {
        queued = true;
        try {
          serial.execute(this);
        } catch (Throwable notQueued) {
          queued = false;
          throw notQueued;
        }
      }
    }

    @Override
    public void run() {
      queued = false;
      task.run();
    }
  }
}
