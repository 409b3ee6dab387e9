package io.dmutex.redis.internal.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.spi.DaemonThreads;
import io.dmutex.spi.SerialExecutor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;

/**
 * Where one client's protocol runs: one task at a time, on whichever thread brought it. All state
 * in the transport, topology, lock and admin packages is touched only by these tasks.
 */
public final class Loop implements Executor {
  private final ScheduledExecutorService timer;
  private final ExecutorService connectors;
  private final SerialExecutor serial;

  /** Creates an idle loop. */
  public Loop(DaemonThreads threads) {
    timer = threads.scheduler("redis");
    connectors = Executors.newCachedThreadPool(threads.factory("redis-connect"));
    serial = new SerialExecutor(timer);
  }

  @Override
  public void execute(Runnable task) {
    serial.execute(task);
  }

  /** Runs a task on the loop after a delay, unless the loop has been closed by then. */
  public Future<?> after(long nanos, Runnable task) {
    try {
      return timer.schedule(() -> serial.execute(task), nanos, NANOSECONDS);
    } catch (RejectedExecutionException closed) {
      return new CompletableFuture<>();
    }
  }

  /** Runs a task that blocks, away from the loop. */
  void offload(Runnable task) {
    connectors.execute(task);
  }

  /** Lets the threads end. Tasks that others bring still run. */
  public void close() {
    timer.shutdown();
    connectors.shutdown();
  }
}
