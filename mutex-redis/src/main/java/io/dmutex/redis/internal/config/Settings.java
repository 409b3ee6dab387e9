package io.dmutex.redis.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.spi.Timing;

/**
 * How one client locks, wherever its servers are.
 *
 * @param prefix what goes before a lock's name to make its key
 * @param replicas how many replicas must have a grant before it counts
 * @param wakeSpring whether a release wakes the waiters of Spring Integration's lock registry
 */
public record Settings(Timing timing, String prefix, int replicas, boolean wakeSpring) {
  private static final int LONGEST_PREFIX = 256;
  private static final int MOST_REPLICAS = 99;

  /** What a URI without options gives. */
  public static final Settings DEFAULT = new Settings(Timing.DEFAULT, "dmutex:", 0, false);

  /** Checks the limits. */
  public Settings {
    if (!UTF_8.newEncoder().canEncode(prefix) || prefix.getBytes(UTF_8).length > LONGEST_PREFIX) {
      throw new IllegalArgumentException(
          "prefix must be well-formed text of at most " + LONGEST_PREFIX + " UTF-8 bytes");
    }
    if (replicas < 0 || replicas > MOST_REPLICAS) {
      throw badReplicas();
    }
  }

  /** Returns the intervals that follow from the lease. */
  public Pace pace() {
    return new Pace(timing);
  }

  /** Returns a copy with another lease and time-out. */
  public Settings withTiming(Timing timing) {
    return new Settings(timing, prefix, replicas, wakeSpring);
  }

  /** Returns a copy with another prefix. */
  public Settings withPrefix(String prefix) {
    return new Settings(timing, prefix, replicas, wakeSpring);
  }

  /** Returns a copy with another number of replicas. */
  public Settings withReplicas(int replicas) {
    return new Settings(timing, prefix, replicas, wakeSpring);
  }

  /** Returns a copy that does or does not wake Spring Integration's waiters. */
  public Settings withWakeSpring(boolean wakeSpring) {
    return new Settings(timing, prefix, replicas, wakeSpring);
  }

  static IllegalArgumentException badReplicas() {
    return new IllegalArgumentException(
        "replicas must be a whole number from 0 to " + MOST_REPLICAS);
  }
}
