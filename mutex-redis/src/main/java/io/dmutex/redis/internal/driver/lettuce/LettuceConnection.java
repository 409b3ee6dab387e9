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
import io.netty.channel.EventLoop;
import java.nio.channels.ClosedChannelException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One of Lettuce's connections. It ends at the first disconnect. */
final class LettuceConnection implements Connection {
  static final ByteArrayCodec BYTES = ByteArrayCodec.INSTANCE;

  private final StatefulConnection<byte[], byte[]> connection;
  private final CompletableFuture<Void> gone = new CompletableFuture<>();
  private final Collection<EventLoop> eventLoops;
  private boolean closed;

  /** The one that serves this connection. It is known from the first reply, which arrives on it. */
  private volatile @Nullable EventLoop eventLoop;

  LettuceConnection(
      StatefulConnection<byte[], byte[]> connection,
      Collection<EventLoop> eventLoops,
      Runnable onClosed) {
    this.connection = connection;
    this.eventLoops = eventLoops;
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
    command.arguments().forEach(arguments::add);
    AsyncCommand<byte[], byte[], List<Object>> reply =
        new AsyncCommand<>(
            new io.lettuce.core.protocol.Command<>(
                CommandType.valueOf(command.name()), new NestedMultiOutput<>(BYTES), arguments));
    return ifOpen(
        () -> {
          EventLoop loop = eventLoop;
          if (loop != null) {
            // Netty queues other threads' writes, and would let the loop's own overtake them.
            loop.execute(() -> dispatch(reply));
            return reply;
          }
          CompletionStage<List<Object>> first =
              reply.whenComplete((values, thrown) -> noteEventLoop());
          dispatch(reply);
          return first;
        });
  }

  private void dispatch(AsyncCommand<byte[], byte[], List<Object>> command) {
    try {
      connection.dispatch(command);
    } catch (RuntimeException e) {
      command.completeExceptionally(e);
    }
  }

  private void noteEventLoop() {
    eventLoops.stream().filter(EventLoop::inEventLoop).forEach(loop -> eventLoop = loop);
  }

  /** Sends a request, but none after {@link #close}: Lettuce's threads may have ended by then. */
  CompletableFuture<Result> ifOpen(Supplier<CompletionStage<List<Object>>> request) {
    CompletionStage<List<Object>> reply;
    synchronized (this) {
      try {
        reply =
            closed ? CompletableFuture.failedStage(new ClosedChannelException()) : request.get();
      } catch (RuntimeException e) {
        reply = CompletableFuture.failedStage(e);
      }
    }
    return reply
        .handle(
            (values, thrown) -> thrown == null ? Result.of(values) : Result.failed(failure(thrown)))
        .toCompletableFuture();
  }

  /** Completes once it has been closed, and Lettuce has let go of it. */
  CompletableFuture<Void> gone() {
    return gone;
  }

  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return; // Lettuce would log a warning.
      }
      closed = true;
    }
    var unused = connection.closeAsync().whenComplete((none, thrown) -> gone.complete(null));
  }
}
