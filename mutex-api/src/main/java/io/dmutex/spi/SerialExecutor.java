package io.dmutex.spi;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs short, non-blocking tasks one at a time and in order, on the threads that submit them.
 *
 * <p>State that only its tasks touch needs no lock, and a task is never re-entered, as on an event
 * loop. Unlike an event loop it costs no thread hop: a submitter that finds it idle runs the task
 * itself, and one that finds it busy leaves the task and returns.
 */
public final class SerialExecutor implements Executor {
  private static final Logger LOG = LoggerFactory.getLogger(SerialExecutor.class);
  private static final int TASKS_PER_TURN = 256;

  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicInteger unfinished = new AtomicInteger();
  private final Executor relief;

  /**
   * Creates an idle executor.
   *
   * @param relief takes over from a submitter that has run many tasks, so that others' work cannot
   *     keep a caller for long
   */
  public SerialExecutor(Executor relief) {
    this.relief = relief;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    if (unfinished.getAndIncrement() == 0) {
      drain();
    }
  }

  private void drain() {
    int ran = 0;
    do {
      if (++ran % TASKS_PER_TURN == 0 && relieved()) {
        return;
      }
      try {
        tasks.remove().run();
      } catch (RuntimeException | Error e) {
        LOG.error("A task of the lock backend failed", e);
      }
    } while (unfinished.decrementAndGet() > 0);
  }

  private boolean relieved() {
    try {
      relief.execute(this::drain);
      return true;
    } catch (RejectedExecutionException shutDown) {
      return false;
    }
  }
}
