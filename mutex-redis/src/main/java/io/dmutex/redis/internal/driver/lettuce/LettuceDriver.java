package io.dmutex.redis.internal.driver.lettuce;

import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.config.Pace;
import io.dmutex.redis.internal.driver.Connection;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.redis.internal.driver.Line;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.driver.Results;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** What is the same for our own Lettuce client and a borrowed one. */
abstract class LettuceDriver implements Driver {
  private final Pace pace;

  LettuceDriver(Pace pace) {
    this.pace = pace;
  }

  abstract StatefulConnection<byte[], byte[]> open(Endpoint endpoint) throws IOException;

  abstract StatefulRedisPubSubConnection<byte[], byte[]> openPubSub(Endpoint endpoint)
      throws IOException;

  @Override
  public final Connection connect(Endpoint endpoint, Runnable onClosed) {
    try {
      return new LettuceConnection(open(endpoint), onClosed);
    } catch (IOException | RuntimeException e) {
      throw LettuceConnection.failure(e);
    }
  }

  @Override
  public final Line subscribe(
      Endpoint endpoint, byte[] channel, Consumer<byte[]> onMessage, Runnable onClosed) {
    StatefulRedisPubSubConnection<byte[], byte[]> pubSub;
    try {
      pubSub = openPubSub(endpoint);
    } catch (IOException | RuntimeException e) {
      throw LettuceConnection.failure(e);
    }
    Line line = new LettuceConnection(pubSub, onClosed);
    pubSub.addListener(
        new RedisPubSubAdapter<>() {
          @Override
          public void message(byte[] from, byte[] message) {
            onMessage.accept(message);
          }
        });
    CompletableFuture<Result> confirmed =
        pubSub
            .async()
            .subscribe(channel)
            .toCompletableFuture()
            .handle(
                (none, thrown) ->
                    thrown == null
                        ? Result.of(List.of())
                        : Result.failed(LettuceConnection.failure(thrown)));
    RedisFailure failure = Results.await(confirmed, pace.connectTimeout()).failure();
    if (failure != null) {
      line.close();
      throw failure;
    }
    return line;
  }

  @Override
  public final int slotOf(byte[] key) {
    return SlotHash.getSlot(key);
  }
}
