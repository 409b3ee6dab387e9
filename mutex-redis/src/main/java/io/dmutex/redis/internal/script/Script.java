package io.dmutex.redis.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.redis.internal.config.Settings;
import io.dmutex.redis.internal.driver.Command;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a batch of operations into one call of the Lua script. */
public final class Script {
  /** How many values of the script's reply belong to each operation. */
  public static final int VALUES_PER_OP = 3;

  private static final byte[] SOURCE =
      Stream.of("store.lua", "queue.lua", "redlock.lua", "batch.lua")
          .map(Script::read)
          .collect(Collectors.joining("\n"))
          .getBytes(UTF_8);
  private static final byte[] DIGEST = sha1(SOURCE);
  private static final Map<Op.Type, byte[]> NAMES = new EnumMap<>(Op.Type.class);

  static {
    Arrays.stream(Op.Type.values()).forEach(type -> NAMES.put(type, type.luaName()));
  }

  private final List<byte[]> settings;

  /** Fixes the arguments that are the same in every call. */
  public Script(Settings settings, Layout layout, boolean redlock) {
    this.settings =
        Stream.of(
                Long.toString(settings.timing().lease().toMillis()),
                layout.channels(),
                settings.wakeSpring() ? layout.springChannel() : "",
                redlock ? "redlock" : "")
            .map(text -> text.getBytes(UTF_8))
            .toList();
  }

  /**
   * Returns the command that runs the operations.
   *
   * @param cached whether the server should know the script already
   */
  public Command call(List<Op> ops, boolean cached) {
    List<byte[]> arguments = new ArrayList<>(2 + settings.size() + 7 * ops.size());
    arguments.add(cached ? DIGEST : SOURCE);
    arguments.add(DIGEST); // Stands in for the number of keys.
    for (Op op : ops) {
      arguments.addAll(op.keys());
    }
    int keys = arguments.size() - 2;
    arguments.set(1, Integer.toString(keys).getBytes(UTF_8));
    arguments.addAll(settings);
    for (Op op : ops) {
      arguments.add(Objects.requireNonNull(NAMES.get(op.type())));
      arguments.add(op.first().getBytes(UTF_8));
      arguments.add(op.second().getBytes(UTF_8));
    }
    // An operation without keys ends in its slot's tag.
    return new Command(cached ? "EVALSHA" : "EVAL", arguments, keys > 0 ? 2 : arguments.size() - 1);
  }

  private static String read(String file) {
    try (InputStream in = Objects.requireNonNull(Script.class.getResourceAsStream(file), file)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] sha1(byte[] source) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-1").digest(source))
          .getBytes(UTF_8);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-1", e);
    }
  }
}
