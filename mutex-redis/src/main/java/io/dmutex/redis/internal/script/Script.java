package io.dmutex.redis.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.redis.internal.config.RedisSettings;
import io.dmutex.redis.internal.driver.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Turns a batch of operations into one call of the Lua script, as {@code main.lua} expects it. */
public final class Script {
  private static final int OWN_KEYS = 3;

  private static final byte[] NOTHING = new byte[0];

  private final Layout layout;
  private final List<byte[]> settings;
  private final String waits;
  private final long trustNanos;

  /** Fixes the arguments that are the same in every call. */
  public Script(RedisSettings settings, Layout layout, boolean redlock) {
    Duration lease = settings.client().timing().lease();
    this.layout = layout;
    this.settings =
        Stream.of(
                Long.toString(lease.toMillis()),
                layout.channels(),
                settings.wakeSpring() ? layout.springChannel() : "",
                redlock ? "redlock" : "")
            .map(text -> text.getBytes(UTF_8))
            .toList();
    Duration configured = settings.client().restartWait().configured();
    this.waits =
        " "
            + (configured == null ? -1 : configured.toMillis())
            + " "
            + settings.client().restartWait().onFirstUse(lease).toMillis()
            + " ";
    // A review also tells the server that this lease is still in use.
    this.trustNanos = lease.toNanos() / 2;
  }

  /**
   * Returns the command that runs the operations.
   *
   * @param cached whether the server should know the script already
   * @param needsKey whether the server refuses a script that names no key
   */
  public Command call(List<Op> ops, ServerView known, boolean cached, boolean needsKey) {
    List<byte[]> arguments = new ArrayList<>(12 + (OWN_KEYS + 4) * ops.size());
    arguments.add(cached ? ScriptText.DIGEST : ScriptText.SOURCE);
    arguments.add(NOTHING); // Stands in for the number of keys.
    if (layout.isSharded()) {
      // An operation in a cluster runs alone.
      arguments.addAll(needsKey ? List.of(layout.stateKey(known.home())) : ops.get(0).keys());
    } else {
      arguments.add(layout.stateKey(known.home()));
      for (Op op : ops) {
        arguments.addAll(op.keys().subList(0, Math.min(OWN_KEYS, op.keys().size())));
      }
      arguments.add(layout.onlyCounter());
    }
    arguments.set(1, Integer.toString(arguments.size() - 2).getBytes(UTF_8));
    addSettings(known, arguments);
    for (Op op : ops) {
      arguments.add(op.name().getBytes(UTF_8));
      arguments.add(op.text().getBytes(UTF_8));
      arguments.add(op.number().getBytes(UTF_8));
      arguments.add(op.minimum().getBytes(UTF_8));
    }
    return new Command(cached ? "EVALSHA" : "EVAL", arguments);
  }

  private void addSettings(ServerView known, List<byte[]> arguments) {
    Marker marker = known.marker();
    boolean trusted =
        marker.settled()
            && marker.floor().height() >= known.tokenFloor()
            && System.nanoTime() - marker.readAt() < trustNanos;
    String terms = (known.loopback() ? "loopback" : "remote") + waits + known.tokenFloor();
    arguments.addAll(settings);
    arguments.add(layout.isSharded() ? layout.stateKey(known.home()) : NOTHING);
    arguments.add(marker.text());
    arguments.add(trusted ? marker.server() : NOTHING);
    arguments.add(terms.getBytes(UTF_8));
  }
}
