package io.dmutex.comparison.subject;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.BiFunction;
import org.redisson.Redisson;
import org.redisson.api.RSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson's locks, with its watchdog renewing the lease, and the faster of its two semaphores. */
final class RedissonLocks implements Locks {
  /** A semaphore's key would otherwise stay on the reader's own server for ever. */
  private static final Duration SEMAPHORE_LIFE = Duration.ofHours(1);

  private final RedissonClient client;
  private final BiFunction<RedissonClient, String, Lock> kind;

  private RedissonLocks(RedisTarget target, BiFunction<RedissonClient, String, Lock> kind) {
    Config config = new Config();
    config.setLockWatchdogTimeout(target.lease().toMillis());
    config.setUsername(target.user()).setPassword(target.password());
    // With its default of 32 it is no faster, and on few cores somewhat slower.
    config.setNettyThreads(Runtime.getRuntime().availableProcessors());
    config.useSingleServer().setAddress(target.toString()).setDatabase(target.database());
    this.client = Redisson.create(config);
    this.kind = kind;
  }

  static Locks plain(RedisTarget target) {
    return new RedissonLocks(target, RedissonClient::getLock);
  }

  static Locks fair(RedisTarget target) {
    return new RedissonLocks(target, RedissonClient::getFairLock);
  }

  @Override
  public Named named(String name) {
    return new JavaLock(kind.apply(client, name));
  }

  @Override
  public Named reader(String name) {
    return new JavaLock(client.getReadWriteLock(name).readLock());
  }

  @Override
  public Named writer(String name) {
    return new JavaLock(client.getReadWriteLock(name).writeLock());
  }

  @Override
  public Named permit(String name, int permits) {
    RSemaphore semaphore = client.getSemaphore(name);
    semaphore.trySetPermits(permits, SEMAPHORE_LIFE);
    return () -> {
      semaphore.acquire();
      return semaphore::release;
    };
  }

  @Override
  public void close() {
    client.shutdown(0, 1, TimeUnit.SECONDS);
  }
}
