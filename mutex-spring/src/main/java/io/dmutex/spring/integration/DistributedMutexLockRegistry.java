package io.dmutex.spring.integration;

import io.dmutex.MutexClient;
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
 * entry; without one, a lock is renewed for as long as it is held.
 */
public final class DistributedMutexLockRegistry implements ExpirableLockRegistry<DistributedLock> {
  private final MutexClient client;

  /** Hands out the client's locks. */
  public DistributedMutexLockRegistry(MutexClient client) {
    this.client = Objects.requireNonNull(client, "client");
  }

  /**
   * Returns the lock with this name.
   *
   * @throws IllegalArgumentException if the key is not a string that can name a lock
   */
  @Override
  public DistributedLock obtain(Object lockKey) {
    String name = MutexLockRegistry.nameOf(lockKey);
    return new NamedLock(client, name, client.mutex(name).asLock());
  }

  /** Does nothing, since nothing is kept for a lock that is not in use. */
  @Override
  public void expireUnusedOlderThan(long age) {}

  /** The client counts entries by name and thread, so the plain lock can end a limited one. */
  private record NamedLock(MutexClient client, String name, Lock plain) implements DistributedLock {
    @Override
    public void lock(Duration ttl) {
      limitedTo(ttl).lock();
    }

    @Override
    public boolean tryLock(Duration waitTime, Duration ttl) throws InterruptedException {
      return limitedTo(ttl).tryLock(TimeUnit.NANOSECONDS.convert(waitTime), TimeUnit.NANOSECONDS);
    }

    @Override
    public void lock() {
      plain.lock();
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
      plain.lockInterruptibly();
    }

    @Override
    public boolean tryLock() {
      return plain.tryLock();
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
      return plain.tryLock(time, unit);
    }

    @Override
    public void unlock() {
      plain.unlock();
    }

    @Override
    public Condition newCondition() {
      return plain.newCondition();
    }

    @Override
    public String toString() {
      return plain.toString();
    }

    private Lock limitedTo(Duration ttl) {
      return client.mutex(name, MutexOptions.defaults().withMaxHold(ttl)).asLock();
    }
  }
}
