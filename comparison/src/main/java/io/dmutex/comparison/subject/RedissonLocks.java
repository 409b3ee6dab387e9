package io.dmutex.comparison.subject;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.BiFunction;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson's {@code RLock}, with its watchdog renewing the lease. */
final class RedissonLocks implements Locks {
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
  public void close() {
    client.shutdown(0, 1, TimeUnit.SECONDS);
  }
}
