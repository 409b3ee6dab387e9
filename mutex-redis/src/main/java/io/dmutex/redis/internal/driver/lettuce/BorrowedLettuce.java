package io.dmutex.redis.internal.driver.lettuce;

import static io.dmutex.redis.internal.driver.lettuce.LettuceConnection.BYTES;

import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.config.Pace;
import io.dmutex.redis.internal.driver.Driver;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.util.function.Supplier;

/** Opens connections of our own from the application's Lettuce client, to wherever it points. */
public final class BorrowedLettuce extends LettuceDriver {
  private final Supplier<StatefulConnection<byte[], byte[]>> connections;
  private final Supplier<StatefulRedisPubSubConnection<byte[], byte[]>> subscriptions;
  private final boolean cluster;

  private BorrowedLettuce(
      Supplier<StatefulConnection<byte[], byte[]>> connections,
      Supplier<StatefulRedisPubSubConnection<byte[], byte[]>> subscriptions,
      boolean cluster,
      Pace pace) {
    super(pace);
    this.connections = connections;
    this.subscriptions = subscriptions;
    this.cluster = cluster;
  }

  /** Tells whether the client is a cluster's. */
  public static boolean isCluster(AbstractRedisClient client) {
    return client instanceof RedisClusterClient;
  }

  /** Borrows a client. A cluster client's connections find the node for a command themselves. */
  public static Driver of(AbstractRedisClient client, Pace pace) {
    if (client instanceof RedisClusterClient cluster) {
      return new BorrowedLettuce(
          () -> cluster.connect(BYTES), () -> cluster.connectPubSub(BYTES), true, pace);
    }
    RedisClient plain = (RedisClient) client;
    return new BorrowedLettuce(
        () -> plain.connect(BYTES), () -> plain.connectPubSub(BYTES), false, pace);
  }

  @Override
  StatefulConnection<byte[], byte[]> open(Endpoint endpoint) {
    return connections.get();
  }

  @Override
  StatefulRedisPubSubConnection<byte[], byte[]> openPubSub(Endpoint endpoint) {
    return subscriptions.get();
  }

  /** A cluster connection reconnects to its nodes, and replays, out of our sight. */
  @Override
  public boolean mayRepeat() {
    return cluster;
  }
}
