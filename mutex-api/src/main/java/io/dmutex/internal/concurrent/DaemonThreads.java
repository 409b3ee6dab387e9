package io.dmutex.internal.concurrent;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Makes a client's threads, named {@code dmutex-ROLE-N}, and waits for them to end. */
public final class DaemonThreads {
  private static final AtomicInteger NUMBER = new AtomicInteger();

  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

  private final @Nullable ClassLoader contextLoader = applicationLoader();

  /** Creates an empty group. */
  public DaemonThreads() {}

  /** Returns a factory for threads with this role. */
  public ThreadFactory factory(String role) {
    return watching(
        task -> {
          String name = "dmutex-" + role + "-" + NUMBER.incrementAndGet();
          Thread thread = new Thread(null, task, name, 0, /* inheritThreadLocals= */ false);
          thread.setDaemon(true);
          return thread;
        });
  }

  /** Wraps a library's own factory, so that {@link #awaitEnd} waits for its threads too. */
  public ThreadFactory watching(ThreadFactory factory) {
    return task -> {
      threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
      Thread thread = factory.newThread(task);
      thread.setContextClassLoader(contextLoader);
      threads.add(thread);
      return thread;
    };
  }

  /** Returns a one-thread scheduler that forgets a task as soon as it is cancelled. */
  public ScheduledThreadPoolExecutor scheduler(String role) {
    ScheduledThreadPoolExecutor scheduler = new ScheduledThreadPoolExecutor(1, factory(role));
    scheduler.setRemoveOnCancelPolicy(true);
    scheduler.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    Failures.keepStaffed(scheduler);
    return scheduler;
  }

  /** Waits up to the limit for every thread but the caller's to end. An interrupt stays set. */
  public void awaitEnd(Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    boolean interrupted = false;
    // A thread may start another just before it ends, so one look that finds none is not enough.
    int calmLooks = 0;
    while (calmLooks < 2 && deadline - System.nanoTime() > 0) {
      Thread running = anotherRunningThread();
      calmLooks = running == null ? calmLooks + 1 : 0;
      try {
        if (running != null) {
          TimeUnit.NANOSECONDS.timedJoin(running, deadline - System.nanoTime());
        }
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Returns the loader through which callbacks find the application's classes. The creating
   * thread's will do only if it can see this library: a thread of the common pool has the system's.
   */
  private static @Nullable ClassLoader applicationLoader() {
    ClassLoader own = DaemonThreads.class.getClassLoader();
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    try {
      Class<?> seen =
          Class.forName(DaemonThreads.class.getName(), /* initialize= */ false, context);
      return seen.equals(DaemonThreads.class) ? context : own;
    } catch (ClassNotFoundException e) {
      return own;
    }
  }

  private @Nullable Thread anotherRunningThread() {
    for (Thread thread : threads) {
      if (thread.isAlive() && !thread.equals(Thread.currentThread())) {
        return thread;
      }
    }
    return null;
  }
}
