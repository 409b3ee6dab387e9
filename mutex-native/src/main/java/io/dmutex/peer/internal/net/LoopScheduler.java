package io.dmutex.peer.internal.net;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.internal.concurrent.Clock;
import io.dmutex.internal.concurrent.Failures;
import io.dmutex.internal.concurrent.Scheduler;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;

/** Runs tasks on the thread that serves the sockets, so that a node's state needs no lock. */
public record LoopScheduler(EventLoop loop) implements Scheduler {
  @Override
  public long now() {
    return Clock.SYSTEM.now();
  }

  /** Throws {@link RejectedExecutionException} once the loop has stopped. */
  @Override
  public void execute(Runnable task) {
    loop.execute(contained(task));
  }

  @Override
  public Future<?> after(long nanos, Runnable task) {
    try {
      return loop.schedule(contained(task), nanos, NANOSECONDS);
    } catch (RejectedExecutionException stopped) {
      return new CompletableFuture<Void>();
    }
  }

  @Override
  public void every(long nanos, Runnable task) {
    loop.scheduleWithFixedDelay(contained(task), nanos, nanos, NANOSECONDS);
  }

  private static Runnable contained(Runnable task) {
    return () -> Failures.contain(task);
  }
}
