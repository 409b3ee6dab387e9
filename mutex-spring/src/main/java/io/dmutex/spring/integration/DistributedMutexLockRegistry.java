package io.dmutex.spring.integration;

import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.springframework.integration.support.locks.DistributedLock;
import org.springframework.integration.support.locks.ExpirableLockRegistry;

/**
 * {@link MutexLockRegistry} for Spring Integration 7 and later, whose locks also take a time to
 * live. That time is the {@linkplain MutexOptions#withMaxHold maximum hold}, counted from the first
 * entry; without one, a lock is renewed for as long as it is held. A thread need not unlock a lock
 * whose time to live is over: its next call asks for the lock anew.
 */
public final class DistributedMutexLockRegistry implements ExpirableLockRegistry<DistributedLock> {
  private final MutexClient client;
  private final ExpiringEntries expiring;

  /** Hands out the client's locks. */
  public DistributedMutexLockRegistry(MutexClient client) {
    this.client = Objects.requireNonNull(client, "client");
    this.expiring = new ExpiringEntries(client);
  }

  /**
   * Returns the lock with this name.
   *
   * @throws IllegalArgumentException if the key is not a string that can name a lock
   */
  @Override
  public DistributedLock obtain(Object lockKey) {
    String name = MutexLockRegistry.nameOf(lockKey);
    Mutex mutex = client.mutex(name);
    return new NamedLock(client, expiring, name, mutex, mutex.asLock());
  }

  /** Does nothing, since nothing is kept for a lock that is not in use. */
  @Override
  public void expireUnusedOlderThan(long age) {}

  /** One way of locking. False means busy. */
  private interface Locking<X extends Exception> {
    boolean lock() throws X;
  }

  /** The client counts entries by name and thread, so the plain lock can end a limited one. */
  private record NamedLock(
      MutexClient client, ExpiringEntries expiring, String name, Mutex mutex, Lock plain)
      implements DistributedLock {
    @Override
    public void lock(Duration ttl) {
      enterFor(
          ttl,
          () -> {
            limitedTo(ttl).lock();
            return true;
          });
    }

    @Override
    public boolean tryLock(Duration waitTime, Duration ttl) throws InterruptedException {
      long nanos = TimeUnit.NANOSECONDS.convert(waitTime);
      return enterFor(ttl, () -> limitedTo(ttl).tryLock(nanos, TimeUnit.NANOSECONDS));
    }

    @Override
    public void lock() {
      enter(
          () -> {
            plain.lock();
            return true;
          });
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
      enter(
          () -> {
            plain.lockInterruptibly();
            return true;
          });
    }

    @Override
    public boolean tryLock() {
      return enter(plain::tryLock);
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
      return enter(() -> plain.tryLock(time, unit));
    }

    @Override
    public void unlock() {
      try {
        plain.unlock();
      } finally {
        expiring.removeIfLeft(name, mutex);
      }
    }

    @Override
    public Condition newCondition() {
      return plain.newCondition();
    }

    @Override
    public String toString() {
      return plain.toString();
    }

    private <X extends Exception> boolean enter(Locking<X> locking) throws X {
      try {
        return locking.lock();
      } catch (MutexLostException e) {
        if (expiring.leaveIfExpired(name)) {
          return locking.lock();
        }
        throw e;
      }
    }

    private <X extends Exception> boolean enterFor(Duration ttl, Locking<X> locking) throws X {
      return enter(
          () -> {
            boolean first = mutex.currentHold().isEmpty();
            long askedAt = System.nanoTime();
            boolean locked = locking.lock();
            if (locked && first) {
              expiring.add(name, askedAt, ttl);
            }
            return locked;
          });
    }

    private Lock limitedTo(Duration ttl) {
      return client.mutex(name, MutexOptions.defaults().withMaxHold(ttl)).asLock();
    }
  }
}
