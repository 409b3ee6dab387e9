package io.dmutex.redis.internal.driver.jedis;

import io.dmutex.redis.internal.driver.Command;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.BinaryJedisPubSub;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.util.Pool;

/** The application's Jedis client, in either of its unrelated forms. Every call blocks. */
public abstract class Lender {
  /** By name, since no version of Jedis has them all without deprecation. */
  private static final Set<String> CLUSTER_CLASSES = Set.of("JedisCluster", "RedisClusterClient");

  private Lender() {}

  abstract @Nullable Object run(Command command);

  abstract void subscribe(BinaryJedisPubSub subscriber, byte[] channel);

  /** Returns the pool, if the client is a plain one on a single pool. */
  abstract Optional<Pool<?>> pool();

  /** Tells whether the client is a cluster's. */
  public static boolean isCluster(UnifiedJedis jedis) {
    return Stream.<Class<?>>iterate(jedis.getClass(), type -> type != null, Class::getSuperclass)
        .anyMatch(type -> CLUSTER_CLASSES.contains(type.getSimpleName()));
  }

  /** Wraps a client that manages its connections itself. */
  public static Lender of(UnifiedJedis jedis) {
    return new Lender() {
      // Its replacement cannot route a command in a cluster before Jedis 8.
      @SuppressWarnings("deprecation")
      @Override
      @Nullable Object run(Command command) {
        byte[] key =
            command.routingIndex() < 0
                ? new byte[1]
                : command.arguments().get(command.routingIndex());
        return jedis.sendCommand(key, JedisCalls.name(command), JedisCalls.arguments(command));
      }

      @Override
      void subscribe(BinaryJedisPubSub subscriber, byte[] channel) {
        jedis.subscribe(subscriber, channel);
      }

      @Override
      Optional<Pool<?>> pool() {
        try {
          // JedisPooled and its successor RedisClient share the method, but no type.
          return Optional.of((Pool<?>) jedis.getClass().getMethod("getPool").invoke(jedis));
        } catch (ReflectiveOperationException e) {
          return Optional.empty();
        }
      }
    };
  }

  /** Wraps a pool of single connections. */
  public static Lender of(Pool<Jedis> pool) {
    return new Lender() {
      @Override
      @Nullable Object run(Command command) {
        try (Jedis jedis = pool.getResource()) {
          return jedis.sendCommand(JedisCalls.name(command), JedisCalls.arguments(command));
        }
      }

      @Override
      void subscribe(BinaryJedisPubSub subscriber, byte[] channel) {
        try (Jedis jedis = pool.getResource()) {
          jedis.subscribe(subscriber, channel);
        }
      }

      @Override
      Optional<Pool<?>> pool() {
        return Optional.of(pool);
      }
    };
  }
}
