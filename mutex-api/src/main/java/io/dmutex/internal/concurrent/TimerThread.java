package io.dmutex.internal.concurrent;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks when they are due, on one thread that outlives a full heap. The JDK's timer needs
 * memory to wait and to repeat a task, and without it loses the thread or the task.
 *
 * <p>A task must throw only if it has done nothing, because it is then run again.
 */
final class TimerThread {
  /** Short enough that the difference of two times cannot overflow. */
  private static final long MAX_DELAY = Long.MAX_VALUE / 2;

  private final ThreadFactory threads;

  // All guarded by this.
  private final NavigableSet<Entry> once = new TreeSet<>(TimerThread::byDueTime);
  private final List<Entry> repeating = new ArrayList<>();
  private @Nullable Thread thread;
  private long entriesMade;
  private boolean stopped;

  TimerThread(ThreadFactory threads) {
    this.threads = threads;
    // Links all that the loop needs to survive a failure, while there is memory to do that.
    Failures.contain(() -> LockSupport.parkNanos(0));
  }

  /** Runs the task once. Throws {@link RejectedExecutionException} after {@link #stop}. */
  synchronized Future<?> after(long nanos, Runnable task) {
    Entry entry = newEntry(nanos, task, /* repeats= */ false);
    once.add(entry);
    if (once.first().equals(entry)) {
      LockSupport.unpark(thread);
    }
    return entry;
  }

  /** Runs the task again and again. Throws as {@link #after} does. */
  synchronized void every(long nanos, Runnable task) {
    repeating.add(newEntry(nanos, task, /* repeats= */ true));
    LockSupport.unpark(thread);
  }

  /** Drops the tasks that are not yet due, and lets the thread end. */
  synchronized void stop() {
    stopped = true;
    repeating.clear();
    long now = System.nanoTime();
    once.removeIf(entry -> entry.due - now > 0);
    LockSupport.unpark(thread);
  }

  private Entry newEntry(long nanos, Runnable task, boolean repeats) {
    if (stopped) {
      throw new RejectedExecutionException("The timer has stopped");
    }
    if (thread == null) {
      Thread started = threads.newThread(this::loop);
      started.start();
      thread = started;
    }
    return new Entry(Math.max(0, Math.min(nanos, MAX_DELAY)), task, repeats, entriesMade++);
  }

  private void loop() {
    while (true) {
      try {
        if (!step()) {
          return;
        }
      } catch (Throwable noMemory) {
        LockSupport.parkNanos(Failures.RETRY_AFTER);
      }
    }
  }

  /** Runs the next task or waits for it, and tells whether to go on. */
  private boolean step() {
    Entry next;
    synchronized (this) {
      next = once.isEmpty() ? null : once.first();
      for (int i = 0; i < repeating.size(); i++) {
        if (next == null || byDueTime(repeating.get(i), next) < 0) {
          next = repeating.get(i);
        }
      }
      if (next == null && stopped) {
        return false;
      }
    }
    long now = System.nanoTime();
    if (next == null || next.due - now > 0) {
      Thread.interrupted(); // Or it could never park again.
      LockSupport.parkNanos(next == null ? MAX_DELAY : next.due - now);
      return true;
    }
    next.task.run();
    if (next.repeats) {
      next.due = now + next.delay;
    } else {
      forget(next);
      next.run();
    }
    return true;
  }

  private synchronized void forget(Entry entry) {
    once.remove(entry);
  }

  private static int byDueTime(Entry a, Entry b) {
    return a.due == b.due ? Long.compare(a.number, b.number) : Long.signum(a.due - b.due);
  }

  /** A task and its time. As a future it only records that the task has run or was cancelled. */
  private final class Entry extends FutureTask<Boolean> {
    final long delay;
    final Runnable task;
    final boolean repeats;
    final long number;

    /** Changed only by the timer's thread, and only if it repeats. */
    long due;

    Entry(long delay, Runnable task, boolean repeats, long number) {
      super(() -> true);
      this.delay = delay;
      this.task = task;
      this.repeats = repeats;
      this.number = number;
      this.due = System.nanoTime() + delay;
    }

    @Override
    protected void done() {
      if (isCancelled()) {
        forget(this);
      }
    }
  }
}
