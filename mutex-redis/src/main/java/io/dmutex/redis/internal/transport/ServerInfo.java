package io.dmutex.redis.internal.transport;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What a server said to {@code INFO} when a connection opened. It has no fields if it refused.
 *
 * @param heading starts a message about this server
 */
public record ServerInfo(String heading, Map<String, String> fields) {
  static ServerInfo parse(String heading, String reply) {
    Map<String, String> fields = new HashMap<>();
    reply
        .lines()
        .map(line -> line.split(":", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> fields.put(pair[0], pair[1]));
    return new ServerInfo(heading, Map.copyOf(fields));
  }

  /** Returns a field of the reply. */
  public Optional<String> field(String name) {
    return Optional.ofNullable(fields.get(name));
  }

  boolean isReplica() {
    return "slave".equals(fields.get("role"));
  }

  /** Returns a warning if the server's eviction policy can drop locks' keys. */
  public Optional<String> evictionWarning() {
    return field("maxmemory_policy")
        .filter(policy -> !policy.equals("noeviction"))
        .map(
            policy ->
                heading
                    + "maxmemory-policy is "
                    + policy
                    + ", so on a full server waiters may lose their places and grants may pause;"
                    + " noeviction avoids that");
  }
}
