package io.dmutex.redis;

import static java.util.Objects.requireNonNull;

import io.dmutex.MutexClient;
import io.dmutex.redis.internal.RedisBackend;
import io.dmutex.redis.internal.RedisBackend.DriverFactory;
import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.config.Deployment.Shape;
import io.dmutex.redis.internal.config.RedisUri;
import io.dmutex.redis.internal.config.Settings;
import io.dmutex.redis.internal.driver.jedis.BorrowedJedis;
import io.dmutex.redis.internal.driver.jedis.Lender;
import io.dmutex.redis.internal.driver.lettuce.BorrowedLettuce;
import io.dmutex.spi.Backends;
import io.dmutex.spi.MutexUri;
import io.lettuce.core.AbstractRedisClient;
import java.time.Duration;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.util.Pool;

/**
 * Builds a {@link MutexClient} on Redis, from a URI or on the application's own client. A borrowed
 * client is never closed or reconfigured; close it after the lock client.
 *
 * <p>A builder is not thread-safe. It may build any number of clients. A value that is out of range
 * is an {@link IllegalArgumentException}.
 */
public final class RedisMutexBuilder {
  private final Deployment deployment;
  private final DriverFactory drivers;

  /** Whether a WAIT can be sent on the same connection as the write before it. */
  private final boolean canAwaitReplicas;

  private Settings settings = Settings.DEFAULT;
  private long tokenFloor;

  private RedisMutexBuilder(
      Deployment deployment, DriverFactory drivers, boolean canAwaitReplicas) {
    this.deployment = deployment;
    this.drivers = drivers;
    this.canAwaitReplicas = canAwaitReplicas;
  }

  /**
   * Starts from a {@code redis://}, {@code redis-sentinel://}, {@code redis-cluster://} or {@code
   * redlock://} URI, or a TLS form of one. Its options are the builder's first values.
   *
   * @throws IllegalArgumentException if the URI is bad
   */
  public static RedisMutexBuilder fromUri(String uri) {
    MutexUri parsed = MutexUri.parse(uri);
    RedisUri redis = RedisUri.of(parsed);
    Deployment deployment = redis.deployment();
    RedisMutexBuilder builder =
        new RedisMutexBuilder(
            deployment, RedisBackend.driverFor(redis), deployment.shape() != Shape.REDLOCK);
    builder.settings = redis.settings();
    return builder.tokenFloor(parsed.tokenFloor());
  }

  /**
   * Starts from the application's Lettuce client: a {@code RedisClient} that was created with a
   * URI, or a {@code RedisClusterClient}. The lock client opens connections of its own from it.
   */
  public static RedisMutexBuilder borrowLettuce(AbstractRedisClient client) {
    boolean cluster = BorrowedLettuce.isCluster(requireNonNull(client, "client"));
    return borrowing(cluster, (pace, threads) -> BorrowedLettuce.of(client, pace), !cluster);
  }

  /**
   * Starts from the application's Jedis client, for one server, sentinels or a cluster. The lock
   * client keeps one of its connections for a subscription, and takes another for each request. An
   * application that exhausts the pool can therefore cost a hold.
   */
  public static RedisMutexBuilder borrowJedis(UnifiedJedis jedis) {
    Lender lender = Lender.of(requireNonNull(jedis, "jedis"));
    return borrowing(
        Lender.isCluster(jedis), (pace, threads) -> BorrowedJedis.of(lender, pace, threads), false);
  }

  /**
   * Does the same as {@link #borrowJedis}, for a {@code JedisPool} or {@code JedisSentinelPool}.
   */
  public static RedisMutexBuilder borrowJedisPool(Pool<Jedis> pool) {
    Lender lender = Lender.of(requireNonNull(pool, "pool"));
    return borrowing(
        /* cluster= */ false, (pace, threads) -> BorrowedJedis.of(lender, pace, threads), false);
  }

  /** Sets what goes before a lock's name to make its key; {@code dmutex:} by default. */
  public RedisMutexBuilder prefix(String prefix) {
    settings = settings.withPrefix(requireNonNull(prefix, "prefix"));
    return this;
  }

  /** Sets how long a dead holder blocks the others; 10 seconds by default. */
  public RedisMutexBuilder lease(Duration lease) {
    settings = settings.withTiming(settings.timing().withLease(lease));
    return this;
  }

  /** Sets the bound on calls that have no {@code maxWait}; 5 seconds by default. */
  public RedisMutexBuilder timeout(Duration timeout) {
    settings = settings.withTiming(settings.timing().withTimeout(timeout));
    return this;
  }

  /**
   * Sets how many replicas must have a grant before it counts; none by default.
   *
   * @throws IllegalStateException on Redlock, and with a borrowed Jedis or cluster client, which
   *     cannot send the acknowledgement's two commands on one connection
   */
  public RedisMutexBuilder replicas(int replicas) {
    if (replicas > 0 && !canAwaitReplicas) {
      throw new IllegalStateException(
          "Waiting for replicas needs a redis://, redis-sentinel:// or redis-cluster:// URI, or a"
              + " borrowed Lettuce RedisClient");
    }
    settings = settings.withReplicas(replicas);
    return this;
  }

  /**
   * Makes a release wake the waiters of a Spring Integration {@code RedisLockRegistry} in pub/sub
   * mode, whose registry key is the prefix without its last colon. Off by default.
   */
  public RedisMutexBuilder wakeSpring(boolean wake) {
    settings = settings.withWakeSpring(wake);
    return this;
  }

  /**
   * Adds a number to every fencing token, to keep tokens rising after a move from another store.
   * Every client must use the same number, for as long as the tokens are compared.
   */
  public RedisMutexBuilder tokenFloor(long floor) {
    tokenFloor = Backends.checkFloor(floor);
    return this;
  }

  /** Returns a new client, without waiting for a server. */
  public MutexClient build() {
    return Backends.client(RedisBackend.open(deployment, settings, drivers), tokenFloor);
  }

  private static RedisMutexBuilder borrowing(
      boolean cluster, DriverFactory drivers, boolean canAwaitReplicas) {
    return new RedisMutexBuilder(
        Deployment.borrowed(cluster ? Shape.CLUSTER : Shape.SINGLE), drivers, canAwaitReplicas);
  }
}
