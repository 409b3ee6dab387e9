package io.dmutex.internal.concurrent;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Runs short, non-blocking tasks one at a time and in order, on the threads that submit them.
 *
 * <p>State that only its tasks touch needs no lock, and a task is never re-entered, as on an event
 * loop. Unlike an event loop it costs no thread hop: a submitter that finds it idle runs the task
 * itself, and one that finds it busy leaves the task and returns.
 *
 * <p>A virtual thread never runs tasks. If it were unmounted in one while other work kept every
 * carrier busy, all later tasks would wait for it, renewals among them.
 */
public final class SerialExecutor implements Executor {
  private static final int TASKS_PER_TURN = 256;

  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicInteger unfinished = new AtomicInteger();
  private final Executor relief;

  /**
   * Creates an idle executor.
   *
   * @param relief takes over from a submitter that has run many tasks, so that others' work cannot
   *     keep a caller for long. If it throws, it must not have taken the task.
   */
  public SerialExecutor(Executor relief) {
    this.relief = relief;
  }

  @Override
  public void execute(Runnable task) {
    // Asked first: once the task is counted, nothing may throw until it has run.
    boolean virtual = isOnVirtualThread();
    tasks.add(task);
    if (unfinished.getAndIncrement() == 0 && !(virtual && relieved())) {
      drain();
    }
  }

  private void drain() {
    int ran = 0;
    do {
      if (++ran % TASKS_PER_TURN == 0 && relieved()) {
        return;
      }
      Failures.contain(tasks.remove());
    } while (unfinished.decrementAndGet() > 0);
  }

  /** By name, since Java 17 has no {@code isVirtual}. */
  private static boolean isOnVirtualThread() {
    return Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
  }

  private boolean relieved() {
    try {
      relief.execute(this::drain);
      return true;
    } catch (Throwable shutDownOrNoMemory) {
      return false;
    }
  }
}
