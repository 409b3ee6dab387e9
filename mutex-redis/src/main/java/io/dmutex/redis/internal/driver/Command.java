package io.dmutex.redis.internal.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;

/**
 * A Redis command.
 *
 * @param name in upper case
 */
public record Command(String name, List<byte[]> arguments) {
  /** Returns a command that names no key. */
  public static Command of(String name, String... arguments) {
    return new Command(name, Arrays.stream(arguments).map(text -> text.getBytes(UTF_8)).toList());
  }
}
