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
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a batch of operations into one call of the Lua script. */
public final class Script {
  private static final byte[] SOURCE =
      Stream.of("start.lua", "shortcuts.lua", "store.lua", "queue.lua", "redlock.lua", "batch.lua")
          .map(Script::read)
          .collect(Collectors.joining("\n"))
          .getBytes(UTF_8);
  private static final byte[] DIGEST = sha1(SOURCE);
  private static final int OWN_KEYS = 3;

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
    List<byte[]> arguments = new ArrayList<>(3 + settings.size() + (OWN_KEYS + 2) * ops.size());
    arguments.add(cached ? DIGEST : SOURCE);
    arguments.add(DIGEST); // Stands in for the number of keys.
    int keys = addKeys(ops, arguments);
    arguments.set(1, Integer.toString(keys).getBytes(UTF_8));
    arguments.addAll(settings);
    for (Op op : ops) {
      arguments.add(op.type().luaName().concat(op.second()).getBytes(UTF_8));
      arguments.add(op.first().getBytes(UTF_8));
    }
    if (keys == 0) {
      arguments.add(ops.get(0).second().getBytes(UTF_8)); // Its slot's tag, to be routed by.
    }
    return new Command(cached ? "EVALSHA" : "EVAL", arguments, keys > 0 ? 2 : arguments.size() - 1);
  }

  /** The operations of one run are all in one slot, so they have the same counter. */
  private static int addKeys(List<Op> ops, List<byte[]> arguments) {
    int before = arguments.size();
    byte[] counter = null;
    for (Op op : ops) {
      for (int i = 0; i < op.keys().size(); i++) {
        if (i < OWN_KEYS) {
          arguments.add(op.keys().get(i));
        } else {
          counter = op.keys().get(i);
        }
      }
    }
    if (counter != null) {
      arguments.add(counter);
    }
    return arguments.size() - before;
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
