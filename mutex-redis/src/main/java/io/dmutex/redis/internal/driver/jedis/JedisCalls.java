package io.dmutex.redis.internal.driver.jedis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.Result;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisDataException;

/** Converts commands, replies and exceptions between Jedis's form and ours. */
final class JedisCalls {
  private JedisCalls() {}

  static ProtocolCommand name(Command command) {
    return () -> command.name().getBytes(US_ASCII);
  }

  static byte[][] arguments(Command command) {
    return command.arguments().toArray(byte[][]::new);
  }

  static Result result(@Nullable Object reply) {
    return Result.of(reply instanceof List<?> values ? values : Collections.singletonList(reply));
  }

  static RedisFailure failure(Throwable thrown) {
    return RedisFailure.from(thrown, JedisDataException.class);
  }
}
