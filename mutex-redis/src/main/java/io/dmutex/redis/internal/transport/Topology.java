package io.dmutex.redis.internal.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dmutex.internal.config.Address;
import io.dmutex.redis.internal.driver.RedisFailure;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a client believes about which server is the primary for each slot. */
public interface Topology {
  /** How long the word of a server that has gone outweighs those with an older configuration. */
  long MEMORY_NANOS = SECONDS.toNanos(30);

  /** Hears what a topology finds out. */
  interface Listener {
    /** Reports that the primaries have been read, whether or not they changed. */
    void surveyed();

    /** Reports that nobody could say who they are. */
    void surveyFailed(RedisFailure failure);
  }

  /** Begins to look for the primaries. */
  void start(Listener listener);

  /** Returns the primary for a slot, if it is known. */
  @Nullable Address primaryOf(int slot);

  /** Returns the known primaries, each with its highest slot. */
  Map<Address, Integer> primaries();

  /** Looks again soon. */
  default void refresh() {}

  /** Looks again with each heartbeat, unless it does so all the time. */
  default void recheck() {}

  /** Takes a server's word that a slot has moved. */
  default void moved(int slot, Address primary) {}

  /** Stops looking. */
  default void close() {}
}
