package io.dmutex.internal.engine;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/** A mutex as a reentrant {@link Lock}. Its state is in {@link ThreadOwners}, not in the object. */
record ThreadLock(Engine engine, LockSpec spec) implements Lock {
  @Override
  public void lock() {
    enter(mutex -> Optional.of(mutex.acquireUninterruptibly()));
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    throwIfInterrupted();
    enter(mutex -> Optional.of(mutex.acquire()));
  }

  @Override
  public boolean tryLock() {
    return enter(EngineMutex::tryAcquire);
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    throwIfInterrupted();
    Duration maxWait = Duration.ofNanos(Math.max(0, unit.toNanos(time)));
    return enter(mutex -> mutex.tryAcquire(maxWait));
  }

  @Override
  public void unlock() {
    MutexLostException loss = null;
    for (Runnable step : engine.owners.leave(spec)) {
      try {
        step.run();
      } catch (MutexLostException e) {
        loss = e;
      }
    }
    if (loss != null) {
      throw loss;
    }
  }

  @Override
  public Condition newCondition() {
    throw new UnsupportedOperationException("A distributed lock has no conditions");
  }

  @Override
  public String toString() {
    return spec.toString();
  }

  private <X extends Exception> boolean enter(Taker<X> taker) throws X {
    engine.requireOpen();
    List<String> missing = engine.owners.missing(spec);
    if (!missing.isEmpty()) {
      Optional<Hold> hold =
          taker.take(new EngineMutex(engine, new LockSpec(missing, spec.options())));
      if (hold.isEmpty()) {
        return false;
      }
      engine.owners.adopt(hold.get(), missing);
    }
    engine.owners.enter(spec);
    return true;
  }

  private void throwIfInterrupted() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException("Interrupted before waiting for " + spec);
    }
  }

  private interface Taker<X extends Exception> {
    Optional<Hold> take(EngineMutex mutex) throws X;
  }
}
