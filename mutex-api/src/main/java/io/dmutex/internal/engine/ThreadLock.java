package io.dmutex.internal.engine;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/** A mutex as a reentrant {@link Lock}. Its state is in the lock table, not in this object. */
record ThreadLock(Engine engine, LockSpec spec) implements Lock {
  @Override
  public void lock() {
    engine.owners.lock(spec, EngineMutex::waitUninterruptibly);
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    EngineMutex.throwIfInterrupted(spec);
    engine.owners.lock(spec, mutex -> mutex.waitFor(EngineMutex.FOR_EVER));
  }

  @Override
  public boolean tryLock() {
    return engine.owners.lock(spec, EngineMutex::tryOnce);
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    EngineMutex.throwIfInterrupted(spec);
    Duration maxWait = Duration.ofNanos(Math.max(0, unit.toNanos(time)));
    return engine.owners.lock(spec, mutex -> mutex.tryFor(maxWait));
  }

  @Override
  public void unlock() {
    engine.owners.unlock(spec);
  }

  @Override
  public Condition newCondition() {
    throw new UnsupportedOperationException("A distributed lock has no conditions");
  }

  @Override
  public String toString() {
    return spec.toString();
  }
}
