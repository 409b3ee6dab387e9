package io.dmutex.spring.internal.client;

import io.dmutex.MutexClient;
import io.dmutex.redis.RedisMutexBuilder;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.core.env.Environment;

/** Locks on the Redis that the application's connection factory reaches. */
final class OnRedis {
  private OnRedis() {}

  static MutexClient connect(String name, Object factory, Environment environment) {
    RedisMutexBuilder builder = builderFor(name, factory);
    new CommonSettings(builder::lease, builder::timeout, builder::restartWait, builder::tokenFloor)
        .fillFrom(environment);
    Property.REDIS_PREFIX.read(environment, builder::prefix);
    Property.REDIS_WAKE_SPRING.read(environment, text -> builder.wakeSpring(flag(text)));
    return builder.build();
  }

  private static RedisMutexBuilder builderFor(String name, Object factory) {
    try {
      return RedisFactories.builderFor(factory);
    } catch (IllegalArgumentException e) {
      throw new IllegalStateException(
          "dmutex cannot take over the settings of the bean '%s': %s. Set dmutex.uri, as in dmutex.uri=redis://localhost:6379"
              .formatted(name, e.getMessage()),
          e);
    }
  }

  private static boolean flag(String text) {
    try {
      return Boolean.TRUE.equals(
          DefaultConversionService.getSharedInstance().convert(text, Boolean.class));
    } catch (ConversionException e) {
      throw new IllegalArgumentException("the value must be true or false", e);
    }
  }
}
