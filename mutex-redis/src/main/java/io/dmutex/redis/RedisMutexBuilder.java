package io.dmutex.redis;

import static java.util.Objects.requireNonNull;

import io.dmutex.MutexClient;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.redis.internal.RedisBackend;
import io.dmutex.redis.internal.RedisBackend.DriverFactory;
import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.config.Deployment.Shape;
import io.dmutex.redis.internal.config.RedisSettings;
import io.dmutex.redis.internal.config.RedisUri;
import io.dmutex.redis.internal.driver.Borrowed;
import io.dmutex.redis.internal.driver.jedis.JedisClients;
import io.dmutex.redis.internal.driver.lettuce.BorrowedLettuce;
import io.lettuce.core.AbstractRedisClient;
import java.time.Duration;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.util.Pool;

/**
 * Builds a {@link MutexClient} on Redis, from a URI or with the settings of the application's own
 * client. Such a borrowed client only lends its addresses, logins and TLS settings. The lock client
 * opens connections of its own with them, and follows a failover by itself. The borrowed client is
 * never closed or reconfigured; close it after the lock client.
 *
 * <p>A builder is not thread-safe. It may build any number of clients. A value that is out of range
 * is an {@link IllegalArgumentException}.
 */
@SuppressWarnings("exports") // Whoever lends a client requires its module already.
public final class RedisMutexBuilder {
  private final Deployment deployment;
  private final DriverFactory drivers;
  private RedisSettings settings = RedisSettings.DEFAULT;

  private RedisMutexBuilder(Deployment deployment, DriverFactory drivers) {
    this.deployment = deployment;
    this.drivers = drivers;
  }

  /**
   * Starts from a {@code redis://}, {@code redis-sentinel://}, {@code redis-cluster://} or {@code
   * redlock://} URI, or a TLS form of one. Its options are the builder's first values.
   *
   * @throws IllegalArgumentException if the URI is bad
   */
  public static RedisMutexBuilder fromUri(String uri) {
    RedisUri redis = RedisUri.of(MutexUri.parse(uri));
    RedisMutexBuilder builder =
        new RedisMutexBuilder(redis.deployment(), RedisBackend.driverFor(redis));
    builder.settings = redis.settings();
    return builder;
  }

  /**
   * Starts from the application's Lettuce client: a {@code RedisClient} that was created with a
   * URI, for one server or for sentinels, or a {@code RedisClusterClient}.
   *
   * @throws IllegalArgumentException if the client has no URI, or overrides how it connects
   */
  public static RedisMutexBuilder borrowLettuce(AbstractRedisClient client) {
    return borrowing(BorrowedLettuce.from(requireNonNull(client, "client")));
  }

  /**
   * Starts from the application's Jedis client, for one server, sentinels or a cluster. The lock
   * client takes no connection from its pool.
   *
   * @throws IllegalArgumentException if it is a client of another kind, such as one that shards or
   *     switches between databases, or if it overrides how it connects
   */
  public static RedisMutexBuilder borrowJedis(UnifiedJedis jedis) {
    return borrowing(JedisClients.from(requireNonNull(jedis, "jedis")));
  }

  /**
   * Does the same as {@link #borrowJedis}, for a {@code JedisPool} or {@code JedisSentinelPool}.
   */
  public static RedisMutexBuilder borrowJedisPool(Pool<Jedis> pool) {
    return borrowing(JedisClients.from(requireNonNull(pool, "pool")));
  }

  /** Sets what goes before a lock's name to make its key; {@code dmutex:} by default. */
  public RedisMutexBuilder prefix(String prefix) {
    settings = settings.withPrefix(requireNonNull(prefix, "prefix"));
    return this;
  }

  /** Sets how long a dead holder blocks the others; 10 seconds by default. */
  public RedisMutexBuilder lease(Duration lease) {
    settings = settings.withClient(settings.client().withLease(lease));
    return this;
  }

  /** Sets the bound on calls that have no {@code maxWait}; 5 seconds by default. */
  public RedisMutexBuilder timeout(Duration timeout) {
    settings = settings.withClient(settings.client().withTimeout(timeout));
    return this;
  }

  /**
   * Sets how many replicas must have a grant before it counts; none by default.
   *
   * @throws IllegalStateException on Redlock
   */
  public RedisMutexBuilder replicas(int replicas) {
    if (replicas > 0 && deployment.shape() == Shape.REDLOCK) {
      throw new IllegalStateException(
          "Redlock does not wait for replicas; a majority of its servers takes their place");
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
   * The server remembers the highest floor, and every client uses that.
   */
  public RedisMutexBuilder tokenFloor(long floor) {
    settings = settings.withClient(settings.client().withTokenFloor(floor));
    return this;
  }

  /**
   * Sets how long a server grants nothing after it may have forgotten its locks, as in a restart or
   * a failover. By default that is the longest lease in use, and at most a second for a server that
   * is probably new. Anything shorter than the longest lease can give two holders: zero is for
   * throwaway servers.
   */
  public RedisMutexBuilder restartWait(Duration wait) {
    settings = settings.withClient(settings.client().withRestartWait(wait));
    return this;
  }

  /** Returns a new client, without waiting for a server. */
  public MutexClient build() {
    RedisSettings fixed = settings;
    return MutexClients.open(() -> RedisBackend.open(deployment, fixed, drivers));
  }

  private static RedisMutexBuilder borrowing(Borrowed client) {
    return new RedisMutexBuilder(client.deployment(), client.drivers()::apply);
  }
}
