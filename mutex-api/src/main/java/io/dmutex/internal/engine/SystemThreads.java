package io.dmutex.internal.engine;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.concurrent.Failures;
import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.concurrent.Suspensions;
import io.dmutex.internal.concurrent.SystemScheduler;
import io.dmutex.internal.config.Timing;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;

/** The engine's real threads. Each starts when it is first needed. */
final class SystemThreads implements EngineThreads {
  private final DaemonThreads threads = new DaemonThreads();
  private final SystemScheduler timer = new SystemScheduler(threads, "timer");
  private final SystemScheduler deadlines = new SystemScheduler(threads, "deadlines");
  private final CallbackPool callbacks = new CallbackPool(threads.factory("callback"), timer);
  private final CallbackPool lossNotices = new CallbackPool(threads.factory("loss"), deadlines);
  private final CallbackPool interrupts = new CallbackPool(threads.factory("interrupt"), deadlines);
  private final ThreadPoolExecutor events =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          NANOSECONDS,
          new LinkedTransferQueue<>(),
          threads.factory("events"),
          (afterStop, unused) -> {});
  private final Suspensions suspensions;

  /** Apart, since a leader's work has had its time by {@link #stop}. */
  private final DaemonThreads leaders = new DaemonThreads();

  SystemThreads(Suspensions suspensions) {
    this.suspensions = suspensions;
    Failures.keepStaffed(events);
  }

  /** Returns a factory for further threads that {@link #stop} waits for. */
  ThreadFactory factory(String role) {
    return threads.factory(role);
  }

  @Override
  public Scheduler timer() {
    return timer;
  }

  @Override
  public Scheduler deadlines() {
    return deadlines;
  }

  @Override
  public int callbackBacklog() {
    return callbacks.backlog();
  }

  @Override
  public Executor callbacks() {
    return callbacks;
  }

  @Override
  public Executor lossNotices() {
    return lossNotices;
  }

  @Override
  public Executor interrupts() {
    return interrupts;
  }

  @Override
  public Executor leaders() {
    return work -> leaders.factory("leader").newThread(work).start();
  }

  @Override
  public Executor events() {
    // Starting a thread takes a lock, so the first event must not be what starts it.
    events.prestartCoreThread();
    return events;
  }

  @Override
  public Suspensions suspensions() {
    return suspensions;
  }

  @Override
  public void stop(long nanos) {
    interrupts.stop(nanos);
    lossNotices.stop(nanos);
    callbacks.stop(nanos);
    events.shutdown();
    timer.stop();
    deadlines.stop();
    leaders.awaitEnd(Duration.ofNanos(Engine.CLEAN_UP_GRACE));
    threads.awaitEnd(Timing.DEFAULT.timeout());
  }
}
