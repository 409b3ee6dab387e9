package io.dmutex.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dmutex.internal.concurrent.Failures;
import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.concurrent.Waits;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Runs users' callbacks, which may block. It grows, up to a limit, only while callbacks are kept
 * waiting. So a few that block do not silence the rest, and ten thousand quick ones need only a few
 * threads.
 */
final class CallbackPool implements Executor {
  private static final long GROW_AFTER = Duration.ofMillis(4).toNanos();
  private static final int MAX_THREADS = 256;
  private static final ThreadLocal<@Nullable CallbackPool> CURRENT = new ThreadLocal<>();
  private static final int IDLE_SECONDS = 5;

  private final ThreadPoolExecutor pool;
  private final Scheduler timer;
  private final AtomicBoolean watching = new AtomicBoolean();

  @SuppressWarnings("ErroneousThreadPoolConstructorChecker") // resize() raises the core size.
  CallbackPool(ThreadFactory threads, Scheduler timer) {
    this.timer = timer;
    pool =
        new ThreadPoolExecutor(
            1,
            MAX_THREADS,
            IDLE_SECONDS,
            SECONDS,
            new LinkedBlockingQueue<>(),
            worker ->
                threads.newThread(
                    () -> {
                      CURRENT.set(this);
                      worker.run();
                    }),
            (afterClose, unused) -> afterClose.run());
    pool.allowCoreThreadTimeOut(true);
    Failures.keepStaffed(pool);
  }

  /** Tells whether the calling thread is one of any client's pools. */
  static boolean isCurrent() {
    return CURRENT.get() != null;
  }

  /** Tells whether the calling thread's pool can start no more threads. */
  static boolean isCurrentFull() {
    CallbackPool current = CURRENT.get();
    return current != null && current.pool.getPoolSize() >= MAX_THREADS;
  }

  /** Returns how many callbacks have not yet begun. */
  int backlog() {
    return pool.getQueue().size();
  }

  @Override
  public void execute(Runnable callback) {
    pool.execute(callback);
    watch();
  }

  /** Lets the queued callbacks start, waiting up to the limit for that, and then stops. */
  void stop(long nanos) {
    if (!pool.getQueue().isEmpty()) {
      CompletableFuture<Void> reached = new CompletableFuture<>();
      execute(() -> reached.complete(null));
      Waits.awaitUninterruptibly(reached, nanos);
    }
    pool.shutdown();
  }

  private void watch() {
    if (!pool.getQueue().isEmpty() && watching.compareAndSet(false, true)) {
      try {
        long finished = pool.getCompletedTaskCount();
        timer.after(GROW_AFTER, () -> resize(finished));
      } catch (OutOfMemoryError e) {
        watching.set(false); // The callback is queued, and the next one tries again.
      }
    }
  }

  private void resize(long finishedBefore) {
    watching.set(false);
    int threads = pool.getPoolSize();
    if (threads < MAX_THREADS && pool.getActiveCount() == threads && !pool.getQueue().isEmpty()) {
      boolean stuck = pool.getCompletedTaskCount() == finishedBefore;
      pool.setCorePoolSize(Math.min(MAX_THREADS, threads + (stuck ? Math.max(1, threads) : 1)));
      // The new threads stay until they are idle; later callbacks must earn theirs.
      pool.setCorePoolSize(1);
    }
    watch();
  }
}
