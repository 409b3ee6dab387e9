package io.dmutex.comparison.subject;

import java.util.concurrent.locks.Lock;

/** A rival's {@link Lock}. */
record JavaLock(Lock lock) implements Locks.Named {
  @Override
  public Locks.Held acquire() throws InterruptedException {
    lock.lockInterruptibly();
    return lock::unlock;
  }
}
