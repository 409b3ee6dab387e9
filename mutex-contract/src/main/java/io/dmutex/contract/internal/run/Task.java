package io.dmutex.contract.internal.run;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/** Work on a thread of its own. */
public record Task<T>(Thread thread, CompletableFuture<T> result) {
  /** Work without a result. */
  public interface Action {
    /** Does it. */
    void run() throws Exception;
  }

  /** Starts work that has a result, on a thread of the group. */
  public static <T> Task<T> call(ThreadGroup group, Callable<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Runnable body =
        () -> {
          try {
            result.complete(work.call());
          } catch (Throwable failure) {
            result.completeExceptionally(failure);
          }
        };
    Thread thread = new Thread(group, body, "testkit-task");
    thread.setDaemon(true);
    thread.start();
    return new Task<>(thread, result);
  }

  /** Starts work that has a result. */
  public static <T> Task<T> call(Callable<T> work) {
    return call(Thread.currentThread().getThreadGroup(), work);
  }

  /** Starts work that has none. */
  public static Task<Boolean> run(Action work) {
    return call(
        () -> {
          work.run();
          return true;
        });
  }

  /** Waits for the result, and throws what the work threw. */
  public T get() throws Exception {
    return Waiting.get(result);
  }
}
