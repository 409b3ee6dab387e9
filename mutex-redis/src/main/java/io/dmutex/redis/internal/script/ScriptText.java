package io.dmutex.redis.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The script's one text, which is {@code main.lua} with the other files pasted in. */
final class ScriptText {
  // A run looks for a file from the start, so the commonest come first.
  private static final List<String> OPERATIONS =
      List.of(
          "wait", "leave", "pass", "try", "renew", "poll", "release", "restore", "vote", "seal",
          "adopt", "revoke", "inspect", "waiters", "scan", "echo", "ping");
  private static final List<String> LIBRARIES =
      List.of(
          "read_entry",
          "take",
          "restart_wait",
          "trusted",
          "evicted",
          "draw",
          "clock",
          "digits",
          "grant",
          "write_value",
          "record",
          "record_name",
          "holder",
          "read_value",
          "free",
          "remove",
          "hand_over",
          "first_waiter",
          "dequeue",
          "next_token",
          "hint",
          "client_of",
          "inherit",
          "settle",
          "place",
          "enqueue",
          "extend",
          "primary",
          "limit_of",
          "holder_set",
          "budget",
          "last_lease_end",
          "trim_record",
          "save",
          "was_evicted",
          "withdraw",
          "wake_first_waiter",
          "awaits_holders",
          "write_seal",
          "clear_for",
          "hint_voters",
          "only_votes",
          "server",
          "marker");

  static final byte[] SOURCE = assemble().getBytes(UTF_8);

  /** The name under which a server caches it. */
  static final byte[] DIGEST = sha1(SOURCE);

  private ScriptText() {}

  private static String assemble() {
    String branches =
        Stream.concat(
                LIBRARIES.stream().map(name -> branch("lib", name)),
                OPERATIONS.stream().map(name -> branch("ops", name)))
            .collect(Collectors.joining());
    return read("main.lua").replace("--[[files]]", branches);
  }

  private static String branch(String folder, String name) {
    return "if name == '" + name + "' then\n" + read(folder + "/" + name + ".lua") + "end\n";
  }

  private static String read(String file) {
    try (InputStream in =
        Objects.requireNonNull(ScriptText.class.getResourceAsStream(file), file)) {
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
