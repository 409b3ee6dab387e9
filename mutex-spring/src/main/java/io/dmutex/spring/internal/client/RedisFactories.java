package io.dmutex.spring.internal.client;

import io.dmutex.redis.RedisMutexBuilder;
import io.lettuce.core.AbstractRedisClient;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.Lifecycle;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ReflectionUtils;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisPool;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.util.Pool;

/**
 * Borrows the Lettuce or Jedis client inside a Spring Data connection factory. That client has the
 * final settings, after every customizer; the factory's getters do not, and some say localhost for
 * want of an answer. Only settings are borrowed, so the locks outlive a restart of the factory.
 */
final class RedisFactories {
  private RedisFactories() {}

  /** Returns a builder for the factory's Redis, or throws an exception that says why not. */
  static RedisMutexBuilder builderFor(Object bean) {
    Object factory = targetOf(bean);
    if (factory instanceof LettuceConnectionFactory lettuce) {
      refuseOverride(factory, LettuceConnectionFactory.class, "getConnection");
      refuseOverride(factory, LettuceConnectionFactory.class, "doCreateConnectionProvider");
      return whileRunning(lettuce, () -> Lettuce.builderFor(lettuce));
    }
    if (factory instanceof JedisConnectionFactory jedis) {
      refuseOverride(factory, JedisConnectionFactory.class, "getConnection");
      refuseOverride(factory, JedisConnectionFactory.class, "fetchJedisConnector");
      return whileRunning(jedis, () -> Jedis.builderFor(jedis));
    }
    throw new IllegalArgumentException(
        "it is a %s, and neither Lettuce's nor Jedis's factory"
            .formatted(factory.getClass().getName()));
  }

  private static Object targetOf(Object bean) {
    if (!AopUtils.isAopProxy(bean)) {
      return bean;
    }
    Object target = AopProxyUtils.getSingletonTarget(bean);
    if (target == null) {
      throw new IllegalArgumentException("it is a proxy whose target is hidden, or may change");
    }
    return targetOf(target);
  }

  /** A subclass that makes its connections itself may make them to another server. */
  private static void refuseOverride(Object factory, Class<?> base, String name) {
    Method method = ReflectionUtils.findMethod(factory.getClass(), name, (Class<?>[]) null);
    if (method != null && method.getDeclaringClass() != base) {
      throw new IllegalArgumentException(
          "its class %s overrides %s()".formatted(method.getDeclaringClass().getName(), name));
    }
  }

  /** A factory has a client only while it runs, and may be set to start later than we do. */
  private static RedisMutexBuilder whileRunning(
      Lifecycle factory, Supplier<RedisMutexBuilder> borrowing) {
    if (factory.isRunning()) {
      return borrowing.get();
    }
    factory.start();
    try {
      return borrowing.get();
    } finally {
      factory.stop();
    }
  }

  /** Loaded only where Lettuce is. */
  private static final class Lettuce {
    static RedisMutexBuilder builderFor(LettuceConnectionFactory factory) {
      AbstractRedisClient client = factory.getNativeClient();
      if (client == null) {
        throw new IllegalArgumentException("it has no Lettuce client");
      }
      return RedisMutexBuilder.borrowLettuce(client);
    }
  }

  /** Loaded only where Jedis is. Its factory has no getter for the client. */
  private static final class Jedis {
    @SuppressWarnings("unchecked")
    static RedisMutexBuilder builderFor(JedisConnectionFactory factory) {
      // Spring Data 4.1 renamed the field, and uses it for more than clusters.
      Optional<Object> client = field(factory, "redisClient").or(() -> field(factory, "cluster"));
      if (client.orElse(null) instanceof UnifiedJedis jedis) {
        return RedisMutexBuilder.borrowJedis(jedis);
      }
      if (field(factory, "pool").orElse(null) instanceof Pool<?> pool) {
        return RedisMutexBuilder.borrowJedisPool((Pool<redis.clients.jedis.Jedis>) pool);
      }
      if (!factory.getUsePool()
          && !factory.isRedisClusterAware()
          && field(factory, "clientConfig").orElse(null) instanceof JedisClientConfig config) {
        // Without a pool, it makes each connection from these. This pool never connects.
        HostAndPort server = new HostAndPort(factory.getHostName(), factory.getPort());
        try (JedisPool settings = new JedisPool(server, config)) {
          return RedisMutexBuilder.borrowJedisPool(settings);
        }
      }
      throw new IllegalArgumentException(
          "its Jedis client is not where the tested versions of Spring Data keep it");
    }

    private static Optional<Object> field(JedisConnectionFactory factory, String name) {
      Field field = ReflectionUtils.findField(JedisConnectionFactory.class, name);
      if (field == null) {
        return Optional.empty();
      }
      ReflectionUtils.makeAccessible(field);
      return Optional.ofNullable(ReflectionUtils.getField(field, factory));
    }
  }
}
