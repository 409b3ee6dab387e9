package io.dmutex.internal.concurrent;

import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a failure from ending the loop that it happens in, even when no memory is left. */
public final class Failures {
  /** How long a loop waits before it repeats a step for which there was no memory. */
  static final long RETRY_AFTER = Duration.ofMillis(20).toNanos();

  private static final Logger LOG = LoggerFactory.getLogger(Failures.class);

  /** Looked up now, since a first look-up needs memory. */
  private static final Class<?> EXHAUSTION = VirtualMachineError.class;

  private static final AtomicLong EXHAUSTIONS = new AtomicLong();

  private Failures() {}

  /** Runs a task of this library, and logs whatever it throws. */
  public static void contain(Runnable task) {
    try {
      task.run();
    } catch (Throwable e) {
      try {
        note(e);
        LOG.error("A task of the lock client failed", e);
      } catch (Throwable unloggable) {
        // Nothing is left to report it with.
      }
    }
  }

  /** Logs that a user's code has failed, if logging works. */
  public static void warn(Logger log, String format, Object argument, Throwable failure) {
    try {
      log.warn(format, argument, failure);
    } catch (Throwable unloggable) {
      // Nothing is left to report it with.
    }
  }

  /** Counts a failure in this library's own work, if it was for lack of memory or stack. */
  public static void note(Throwable failure) {
    if (EXHAUSTION.isInstance(failure)) {
      EXHAUSTIONS.incrementAndGet();
    }
  }

  /** Returns how often, in this JVM, that has stopped such work half-way. */
  public static long exhaustions() {
    return EXHAUSTIONS.get();
  }

  /**
   * Has a pool replace a thread that dies, however long that takes. By itself it tries once, and
   * its queue then waits for the next submission.
   */
  public static void keepStaffed(ThreadPoolExecutor pool) {
    ThreadFactory threads = pool.getThreadFactory();
    pool.setThreadFactory(
        worker ->
            threads.newThread(
                () -> {
                  contain(worker);
                  while (!isStaffed(pool)) {
                    LockSupport.parkNanos(RETRY_AFTER);
                  }
                }));
  }

  private static boolean isStaffed(ThreadPoolExecutor pool) {
    try {
      if (!pool.getQueue().isEmpty()) {
        pool.prestartCoreThread();
      }
      return true;
    } catch (Throwable noThread) {
      return false;
    }
  }
}
