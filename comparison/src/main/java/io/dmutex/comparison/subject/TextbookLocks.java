package io.dmutex.comparison.subject;

import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.params.SetParams;

/**
 * {@code SET NX PX}, a poll, and a compare-and-delete. It has no renewal, queue or token, and does
 * its I/O on the caller's thread, so no lock on Redis can be much faster when uncontended.
 */
final class TextbookLocks implements Locks {
  private static final long POLL_MILLIS = 50;
  private static final int CONNECTIONS = 64;
  private static final String RELEASE =
      "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1])";

  private final RedisClient redis;
  private final SetParams ifFree;
  private final String id = UUID.randomUUID().toString();
  private final AtomicLong attempts = new AtomicLong();

  TextbookLocks(RedisTarget target) {
    ConnectionPoolConfig pool = new ConnectionPoolConfig();
    pool.setMaxTotal(CONNECTIONS);
    pool.setMaxIdle(CONNECTIONS);
    redis =
        RedisClient.builder()
            .hostAndPort(target.address().host(), target.address().port())
            .clientConfig(
                DefaultJedisClientConfig.builder()
                    .user(target.user())
                    .password(target.password())
                    .database(target.database())
                    .build())
            .poolConfig(pool)
            .build();
    ifFree = SetParams.setParams().nx().px(target.lease().toMillis());
  }

  @Override
  public Named named(String name) {
    return () -> {
      String value = id + attempts.incrementAndGet();
      while (redis.set(name, value, ifFree) == null) {
        Thread.sleep(POLL_MILLIS);
      }
      return () -> redis.eval(RELEASE, 1, name, value);
    };
  }

  @Override
  public void close() {
    redis.close();
  }
}
