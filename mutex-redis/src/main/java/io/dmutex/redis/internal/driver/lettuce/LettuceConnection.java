package io.dmutex.redis.internal.driver.lettuce;

import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Connection;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.Result;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One of Lettuce's connections. It is reported closed at the first disconnect, so that a borrowed
 * client's reconnecting and replaying, with its long back-off, never come into play.
 */
final class LettuceConnection implements Connection {
  static final ByteArrayCodec BYTES = ByteArrayCodec.INSTANCE;

  private final StatefulConnection<byte[], byte[]> connection;

  LettuceConnection(StatefulConnection<byte[], byte[]> connection, Runnable onClosed) {
    this.connection = connection;
    connection.addListener(
        new RedisConnectionStateListener() {
          @Override
          public void onRedisDisconnected(RedisChannelHandler<?, ?> closed) {
            onClosed.run();
          }
        });
  }

  static RedisFailure failure(Throwable thrown) {
    return RedisFailure.from(thrown, RedisCommandExecutionException.class);
  }

  @Override
  public CompletableFuture<Result> send(Command command) {
    CommandArgs<byte[], byte[]> arguments = new CommandArgs<>(BYTES);
    for (int i = 0; i < command.arguments().size(); i++) {
      if (i == command.routingIndex()) {
        arguments.addKey(command.arguments().get(i));
      } else {
        arguments.add(command.arguments().get(i));
      }
    }
    AsyncCommand<byte[], byte[], List<Object>> reply =
        new AsyncCommand<>(
            new io.lettuce.core.protocol.Command<>(
                CommandType.valueOf(command.name()), new NestedMultiOutput<>(BYTES), arguments));
    try {
      connection.dispatch(reply);
    } catch (RuntimeException e) {
      reply.completeExceptionally(e);
    }
    return reply.handle(
        (values, thrown) -> thrown == null ? Result.of(values) : Result.failed(failure(thrown)));
  }

  @Override
  public void close() {
    connection.closeAsync();
  }
}
