package io.dmutex;

import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/**
 * Two locks as one, for a rolling move away from a lock that cannot share a key with this library,
 * such as Redisson's or one in another store. It takes the old lock first and the new one second,
 * and so excludes both the processes that use only the old and those that use only the new.
 *
 * <p>Move every process to the bridge, and only then any of them to the new lock alone. A call that
 * does not get both locks leaves with neither. The bridge is reentrant if the old lock is.
 */
public final class LockBridge implements Lock {
  /** A shorter wait could end before the backend has answered, so it becomes one attempt. */
  private static final long SHORTEST_WAIT = TimeUnit.MILLISECONDS.toNanos(100);

  private final Lock old;
  private final Lock ours;

  private LockBridge(Lock old, Lock ours) {
    this.old = old;
    this.ours = ours;
  }

  /** Returns a lock that takes both. They must not share a key. */
  public static Lock of(Lock old, Mutex mutex) {
    return new LockBridge(Objects.requireNonNull(old, "old"), mutex.asLock());
  }

  @Override
  public void lock() {
    old.lock();
    keepOldOnlyIf(
        () -> {
          ours.lock();
          return true;
        });
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    old.lockInterruptibly();
    keepOldOnlyIf(
        () -> {
          ours.lockInterruptibly();
          return true;
        });
  }

  @Override
  public boolean tryLock() {
    return old.tryLock() && keepOldOnlyIf(ours::tryLock);
  }

  /** Waits for both locks within the one time limit. */
  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    long limit = Math.max(0, unit.toNanos(time));
    long start = System.nanoTime();
    return old.tryLock(time, unit)
        && keepOldOnlyIf(
            () -> {
              long left = limit - (System.nanoTime() - start);
              return ours.tryLock(left < SHORTEST_WAIT ? 0 : left, TimeUnit.NANOSECONDS);
            });
  }

  /**
   * Releases the new lock and then the old.
   *
   * @throws MutexLostException if the new lock had been lost; the old is released all the same
   * @throws IllegalMonitorStateException if this thread has not locked; the old is left alone
   */
  @Override
  public void unlock() {
    try {
      ours.unlock();
    } catch (MutexLostException loss) {
      unlockOldAfter(loss);
      throw loss;
    }
    unlockOld();
  }

  /** Throws {@link UnsupportedOperationException}. */
  @Override
  public Condition newCondition() {
    return ours.newCondition();
  }

  @Override
  public String toString() {
    return "Bridge to " + ours;
  }

  private <X extends Exception> boolean keepOldOnlyIf(Step<X> takeOurs) throws X {
    boolean taken;
    try {
      taken = takeOurs.run();
    } catch (Throwable failure) {
      unlockOldAfter(failure);
      throw failure;
    }
    if (!taken) {
      unlockOld();
    }
    return taken;
  }

  private void unlockOldAfter(Throwable failure) {
    try {
      unlockOld();
    } catch (RuntimeException alsoFailed) {
      failure.addSuppressed(alsoFailed);
    }
  }

  /** Some libraries refuse to unlock on an interrupted thread. */
  private void unlockOld() {
    boolean interrupted = Thread.interrupted();
    try {
      old.unlock();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private interface Step<X extends Exception> {
    boolean run() throws X;
  }
}
