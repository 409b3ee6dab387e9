package io.dmutex.spring.integration;

import io.dmutex.MutexClient;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
import org.springframework.integration.support.locks.ExpirableLockRegistry;

/**
 * A {@code LockRegistry} over any backend. The key is the lock's name, and the lock is {@link
 * io.dmutex.Mutex#asLock()}: owned by a thread, reentrant, and renewed for as long as it is held.
 * It re-enters, and is re-entered by, a blocking {@code @WithMutex} method on the same client.
 *
 * <p>On Spring Integration 7, {@link DistributedMutexLockRegistry} has the type argument that
 * callers there expect.
 */
@SuppressWarnings("rawtypes") // The interface has no type parameter before version 7.
public final class MutexLockRegistry implements ExpirableLockRegistry {
  private final MutexClient client;

  /** Hands out the client's locks. */
  public MutexLockRegistry(MutexClient client) {
    this.client = Objects.requireNonNull(client, "client");
  }

  /**
   * Returns the lock with this name.
   *
   * @throws IllegalArgumentException if the key is not a string that can name a lock
   */
  @Override
  public Lock obtain(Object lockKey) {
    return client.mutex(nameOf(lockKey)).asLock();
  }

  /** Does nothing, since nothing is kept for a lock that is not in use. */
  @Override
  public void expireUnusedOlderThan(long age) {}

  static String nameOf(Object lockKey) {
    if (lockKey instanceof String name) {
      return name;
    }
    throw new IllegalArgumentException("A lock key must be a String");
  }
}
