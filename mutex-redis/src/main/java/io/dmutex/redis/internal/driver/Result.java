package io.dmutex.redis.internal.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A command's reply, or why there is none.
 *
 * @param values an array's elements, or else the one value: {@code Long}, {@code byte[]} or a list
 */
public record Result(List<?> values, @Nullable RedisFailure failure) {
  /** Returns a reply. */
  public static Result of(List<?> values) {
    return new Result(values, null);
  }

  /** Returns the lack of one. */
  public static Result failed(RedisFailure failure) {
    return new Result(List.of(), failure);
  }

  /** Reads a value as text; nil is empty. */
  public static String text(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return new String(bytes, UTF_8);
    }
    return value == null ? "" : value.toString();
  }

  /** Throws the failure, if there is one. */
  public void requireSuccess() {
    if (failure != null) {
      throw failure;
    }
  }
}
