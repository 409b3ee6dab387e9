package io.dmutex.spring.internal.client;

import io.dmutex.MutexClient;
import io.dmutex.internal.TokenFloor;
import io.dmutex.redis.RedisMutexBuilder;
import java.util.Objects;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Locks on the Redis that the application's connection factory points at. Connections of our own
 * are preferred: the application cannot exhaust them, and they outlive a restart of the factory.
 */
final class OnRedis {
  private OnRedis() {}

  static MutexClient connect(Object factory, Environment environment) {
    RedisMutexBuilder builder = builderFor(factory);
    Property.LEASE.duration(environment, builder::lease);
    Property.TIMEOUT.duration(environment, builder::timeout);
    Property.TOKEN_FLOOR.read(environment, text -> builder.tokenFloor(TokenFloor.parse(text)));
    Property.REDIS_PREFIX.read(environment, builder::prefix);
    Property.REDIS_WAKE_SPRING.read(environment, text -> builder.wakeSpring(flag(text)));
    return builder.build();
  }

  private static RedisMutexBuilder builderFor(Object factory) {
    if (factory instanceof LettuceConnectionFactory lettuce) {
      return Lettuce.builderFor(lettuce);
    }
    if (factory instanceof JedisConnectionFactory jedis) {
      return Jedis.builderFor(jedis);
    }
    throw cannotFollow("the settings of a " + factory.getClass().getSimpleName());
  }

  private static boolean flag(String text) {
    try {
      return Boolean.TRUE.equals(
          DefaultConversionService.getSharedInstance().convert(text, Boolean.class));
    } catch (ConversionException e) {
      throw new IllegalArgumentException("the value must be true or false", e);
    }
  }

  static IllegalStateException cannotFollow(String what) {
    return new IllegalStateException(
        "dmutex cannot take over %s. Set dmutex.uri, as in dmutex.uri=redis://localhost:6379"
            .formatted(what));
  }

  /** Loaded only where Lettuce is. */
  private static final class Lettuce {
    static RedisMutexBuilder builderFor(LettuceConnectionFactory factory) {
      // No getter shows a static primary with replicas; the public ones say localhost instead.
      RedisConfiguration servers =
          Objects.requireNonNullElse(
              (RedisConfiguration)
                  new DirectFieldAccessor(factory).getPropertyValue("configuration"),
              factory.getStandaloneConfiguration());
      if (servers instanceof RedisStaticMasterReplicaConfiguration) {
        throw cannotFollow("a static list of a primary and its replicas");
      }
      LettuceClientConfiguration client = factory.getClientConfiguration();
      boolean beyondUri =
          client.isUseSsl()
              || client.getRedisCredentialsProviderFactory().isPresent()
              || factory.getSocketConfiguration() != null;
      return beyondUri
          ? RedisMutexBuilder.borrowLettuce(factory.getRequiredNativeClient())
          : RedisMutexBuilder.fromUri(RedisUris.of(servers, "redis", "lettuce"));
    }
  }

  /** Loaded only where Jedis is. Its factory lends no client. */
  private static final class Jedis {
    static RedisMutexBuilder builderFor(JedisConnectionFactory factory) {
      JedisClientConfiguration client = factory.getClientConfiguration();
      if (client.getSslSocketFactory().isPresent()) {
        throw cannotFollow("Jedis's SSL bundle, but its URI takes ca-file, cert-file and key-file");
      }
      RedisConfiguration servers =
          factory.isRedisSentinelAware()
              ? factory.getSentinelConfiguration()
              : factory.isRedisClusterAware()
                  ? factory.getClusterConfiguration()
                  : factory.getStandaloneConfiguration();
      return RedisMutexBuilder.fromUri(
          RedisUris.of(
              Objects.requireNonNull(servers), client.isUseSsl() ? "rediss" : "redis", "jedis"));
    }
  }
}
