package io.dmutex.redis.internal.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What a server said to {@code INFO} when a connection opened. It has no fields if it refused.
 *
 * @param heading starts a message about this server
 * @param upSince a {@link System#nanoTime()} by which the server was certainly running
 */
public record ServerInfo(String heading, Map<String, String> fields, long upSince) {
  static ServerInfo parse(String heading, String reply, long receivedAt) {
    Map<String, String> fields = new HashMap<>();
    reply
        .lines()
        .map(line -> line.split(":", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> fields.put(pair[0], pair[1]));
    String uptime = fields.getOrDefault("uptime_in_seconds", "");
    // It is a difference of whole seconds, and so up to one too high.
    long seconds = uptime.matches("[0-9]{1,9}") ? Math.max(0, Long.parseLong(uptime) - 1) : 0;
    return new ServerInfo(heading, Map.copyOf(fields), receivedAt - SECONDS.toNanos(seconds));
  }

  /** Returns a field of the reply. */
  public Optional<String> field(String name) {
    return Optional.ofNullable(fields.get(name));
  }

  /** Returns a warning if the server's eviction policy can drop locks. */
  public Optional<String> evictionWarning() {
    return field("maxmemory_policy")
        .filter(policy -> !policy.equals("noeviction"))
        .map(
            policy ->
                heading
                    + "maxmemory-policy is "
                    + policy
                    + ", so a full server may evict a held lock; set it to noeviction");
  }
}
