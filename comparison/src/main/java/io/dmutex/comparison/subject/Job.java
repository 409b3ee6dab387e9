package io.dmutex.comparison.subject;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;

/**
 * Work on a thread of its own. Rivals' locks belong to threads, and some calls never return.
 *
 * @param <T> the result
 */
public final class Job<T> {
  /** Work without a result. */
  @FunctionalInterface
  public interface Work {
    /** Does it. */
    void run() throws Exception;
  }

  private final FutureTask<T> task;
  private final Thread thread;

  private Job(String what, Callable<T> work) {
    task = new FutureTask<>(work);
    thread = new Thread(task, what);
    thread.setDaemon(true);
  }

  /** Starts work that has a result. */
  public static <T> Job<T> call(String what, Callable<T> work) {
    Job<T> job = new Job<>(what, work);
    job.thread.start();
    return job;
  }

  /** Starts work that has none. */
  public static Job<Boolean> run(String what, Work work) {
    return call(
        what,
        () -> {
          work.run();
          return true;
        });
  }

  /** Interrupts the thread. */
  public void interrupt() {
    thread.interrupt();
  }

  /** Returns the result, or interrupts the work and returns nothing if that takes too long. */
  public Optional<T> within(Duration patience) throws InterruptedException {
    try {
      return Optional.of(task.get(patience.toNanos(), NANOSECONDS));
    } catch (TimeoutException e) {
      interrupt();
      return Optional.empty();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IllegalStateException explained
          ? explained
          : new IllegalStateException(thread.getName() + " failed: " + e.getCause(), e);
    }
  }

  /** Returns the result, or throws {@link IllegalStateException} if there is none in time. */
  public T await(Duration patience) throws InterruptedException {
    return within(patience)
        .orElseThrow(() -> new IllegalStateException(thread.getName() + " did not end in time"));
  }
}
