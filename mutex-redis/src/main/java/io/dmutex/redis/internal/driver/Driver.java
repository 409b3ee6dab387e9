package io.dmutex.redis.internal.driver;

import io.dmutex.redis.internal.config.Endpoint;
import java.util.List;
import java.util.function.Consumer;

/**
 * A Redis client library, reduced to opening connections. Time-outs, reconnecting and routing are
 * done above it, the same for every library. Callbacks may come from any thread, and must not
 * block.
 */
public interface Driver {
  /**
   * Opens a connection and logs in. Blocks.
   *
   * @param onClosed called if the connection ends, perhaps more than once
   * @throws RedisFailure if that fails
   */
  Connection connect(Endpoint endpoint, Runnable onClosed);

  /**
   * Subscribes to channels on a connection of its own. Blocks until the server has confirmed.
   *
   * @param onClosed called if the subscription ends, perhaps more than once
   * @throws RedisFailure if that fails
   */
  Closer subscribe(
      Endpoint endpoint, List<byte[]> channels, Consumer<byte[]> onMessage, Runnable onClosed);

  /** Returns a key's hash slot in Redis Cluster. */
  int slotOf(byte[] key);

  /** Frees whatever the driver itself created. May block briefly. */
  default void close() {}
}
