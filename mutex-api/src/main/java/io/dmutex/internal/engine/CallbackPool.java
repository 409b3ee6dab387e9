package io.dmutex.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs users' callbacks, which may block. It grows only while callbacks are kept waiting: a fixed
 * pool would let blocked callbacks silence the rest, and a cached one would answer ten thousand
 * time-outs with as many threads.
 */
final class CallbackPool implements Executor {
  private static final long PATIENCE = Duration.ofMillis(4).toNanos();
  private static final int IDLE_SECONDS = 5;

  private final ThreadPoolExecutor pool;
  private final Timer timer;
  private final AtomicBoolean watching = new AtomicBoolean();

  @SuppressWarnings("ErroneousThreadPoolConstructorChecker") // resize() raises the core size.
  CallbackPool(ThreadFactory threads, Timer timer) {
    this.timer = timer;
    pool =
        new ThreadPoolExecutor(
            1,
            Integer.MAX_VALUE,
            IDLE_SECONDS,
            SECONDS,
            new LinkedBlockingQueue<>(),
            threads,
            (afterClose, unused) -> afterClose.run());
    pool.allowCoreThreadTimeOut(true);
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
      long finished = pool.getCompletedTaskCount();
      timer.after(PATIENCE, () -> resize(finished));
    }
  }

  private void resize(long finishedBefore) {
    int threads = pool.getPoolSize();
    if (pool.getActiveCount() == threads && !pool.getQueue().isEmpty()) {
      boolean stuck = pool.getCompletedTaskCount() == finishedBefore;
      pool.setCorePoolSize(threads + (stuck ? Math.max(1, threads) : 1));
      // The new threads stay until they are idle; later callbacks must earn theirs.
      pool.setCorePoolSize(1);
    }
    watching.set(false);
    watch();
  }
}
