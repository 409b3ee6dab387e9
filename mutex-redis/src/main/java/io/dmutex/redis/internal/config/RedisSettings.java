package io.dmutex.redis.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.internal.config.ClientSettings;

/**
 * How one client locks, wherever its servers are.
 *
 * @param prefix what goes before a lock's name to make its key
 * @param replicas how many replicas must have a grant before it counts
 * @param wakeSpring whether a release wakes the waiters of Spring Integration's lock registry
 */
public record RedisSettings(
    ClientSettings client, String prefix, int replicas, boolean wakeSpring) {
  private static final int MAX_PREFIX_BYTES = 256;
  private static final int MAX_REPLICAS = 99;

  /** What a URI without options gives. */
  public static final RedisSettings DEFAULT =
      new RedisSettings(ClientSettings.DEFAULT, "dmutex:", 0, false);

  /** Checks the limits. */
  public RedisSettings {
    if (!UTF_8.newEncoder().canEncode(prefix) || prefix.getBytes(UTF_8).length > MAX_PREFIX_BYTES) {
      throw new IllegalArgumentException(
          "prefix must be well-formed text of at most " + MAX_PREFIX_BYTES + " UTF-8 bytes");
    }
    if (replicas < 0 || replicas > MAX_REPLICAS) {
      throw badReplicas();
    }
  }

  /** Returns a copy with other settings of the kind that every backend has. */
  public RedisSettings withClient(ClientSettings client) {
    return new RedisSettings(client, prefix, replicas, wakeSpring);
  }

  /** Returns a copy with another prefix. */
  public RedisSettings withPrefix(String prefix) {
    return new RedisSettings(client, prefix, replicas, wakeSpring);
  }

  /** Returns a copy with another number of replicas. */
  public RedisSettings withReplicas(int replicas) {
    return new RedisSettings(client, prefix, replicas, wakeSpring);
  }

  /** Returns a copy that does or does not wake Spring Integration's waiters. */
  public RedisSettings withWakeSpring(boolean wakeSpring) {
    return new RedisSettings(client, prefix, replicas, wakeSpring);
  }

  static IllegalArgumentException badReplicas() {
    return new IllegalArgumentException(
        "replicas must be a whole number from 0 to " + MAX_REPLICAS);
  }
}
