package io.dmutex.redis.internal.driver.lettuce;

import static io.dmutex.redis.internal.driver.lettuce.LettuceConnection.BYTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.ClientFields;
import io.dmutex.redis.internal.driver.Closer;
import io.dmutex.redis.internal.driver.Connection;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.redis.internal.driver.OpenSockets;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.driver.Results;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandInterruptedException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;

/** A Lettuce client of our own, which neither reconnects nor times commands out. */
abstract class LettuceDriver implements Driver {
  private final Duration connectTimeout;
  private final ClientResources resources;
  private final RedisClient client;
  private final OpenSockets connections = new OpenSockets();

  /** Includes those of dials under way, which Lettuce's own shutdown overlooks. */
  private final OpenSockets channels = new OpenSockets();

  private final Set<EventLoop> eventLoops = ConcurrentHashMap.newKeySet();

  /** One for each dial, until it has failed or its connection is gone. */
  private final Queue<CompletableFuture<Void>> unfinished = new ConcurrentLinkedQueue<>();

  LettuceDriver(
      ClientResources.Builder network,
      NettyCustomizer customizer,
      ClientOptions options,
      Intervals intervals,
      DaemonThreads threads) {
    connectTimeout = Duration.ofNanos(intervals.connectTimeout());
    resources =
        network
            .nettyCustomizer(new ChannelTracker(customizer, channels, eventLoops))
            .threadFactoryProvider(
                pool -> threads.watching(new DefaultThreadFactory("dmutex-" + pool, true)))
            // It would time every command if Micrometer's libraries were on the class path.
            .commandLatencyRecorder(CommandLatencyRecorder.disabled())
            .build();
    client = RedisClient.create(resources);
    client.setOptions(
        withoutMaintenanceNotices(options.mutate())
            .autoReconnect(false)
            .pingBeforeActivateConnection(false)
            .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
            .socketOptions(
                copyOf(options.getSocketOptions()).connectTimeout(connectTimeout).build())
            .build());
  }

  /** Returns a server's address, login and TLS settings. May block. */
  abstract RedisURI.Builder uriOf(Endpoint endpoint) throws IOException;

  @Override
  public final Connection connect(Endpoint endpoint, Runnable onClosed) {
    return open(endpoint, uri -> client.connectAsync(BYTES, uri), onClosed).line();
  }

  @Override
  public final Closer subscribe(
      Endpoint endpoint, List<byte[]> channels, Consumer<byte[]> onMessage, Runnable onClosed) {
    Opened<StatefulRedisPubSubConnection<byte[], byte[]>> opened =
        open(endpoint, uri -> client.connectPubSubAsync(BYTES, uri), onClosed);
    StatefulRedisPubSubConnection<byte[], byte[]> pubSub = opened.connection();
    LettuceConnection line = opened.line();
    pubSub.addListener(
        new RedisPubSubAdapter<>() {
          @Override
          public void message(byte[] from, byte[] message) {
            onMessage.accept(message);
          }
        });
    CompletableFuture<Result> confirmed =
        line.ifOpen(
            () ->
                pubSub
                    .async()
                    .subscribe(channels.toArray(byte[][]::new))
                    .thenApply(none -> List.of()));
    RedisFailure failure = Results.await(confirmed, connectTimeout.toNanos()).failure();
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

  @Override
  public final void close() {
    if (connections.isClosed()) {
      return;
    }
    boolean interrupted = Thread.interrupted();
    try {
      // Lettuce cannot be shut down cleanly while it is opening or closing a connection.
      connections.close();
      channels.close();
      interrupted |= !awaitFinished();
      stopTimeouts();
      client.shutdown(0, 1, SECONDS);
    } catch (RedisCommandInterruptedException e) {
      interrupted = true;
    } finally {
      unfinished.forEach(dial -> dial.complete(null));
      // Netty starts an idle executor's thread in order to stop it, so this must precede the join.
      resources.shutdown(0, 1, SECONDS);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Lettuce leaves a failed dial's time-out running, which needs the I/O thread when it fires. */
  private void stopTimeouts() {
    resources.timer().stop();
    for (EventExecutor firing : resources.eventExecutorGroup()) {
      firing.submit(() -> {}).awaitUninterruptibly(1, SECONDS);
    }
  }

  /** Returns false if it is interrupted. */
  private boolean awaitFinished() {
    try {
      CompletableFuture.allOf(unfinished.toArray(CompletableFuture<?>[]::new))
          .get(connectTimeout.toNanos(), NANOSECONDS);
    } catch (InterruptedException e) {
      return false;
    } catch (ExecutionException | TimeoutException e) {
      // A borrowed resolver is stuck. The shutdown must do without it.
    }
    return true;
  }

  private <C extends StatefulConnection<byte[], byte[]>> Opened<C> open(
      Endpoint endpoint, Function<RedisURI, CompletionStage<C>> dial, Runnable onClosed) {
    CompletableFuture<Void> finished = new CompletableFuture<>();
    LettuceConnection line = null;
    try {
      RedisURI uri = plainUriOf(endpoint);
      unfinished.add(finished);
      unfinished.removeIf(CompletableFuture::isDone);
      if (connections.isClosed()) {
        throw new ClosedChannelException();
      }
      CompletableFuture<C> dialed = dial.apply(uri).toCompletableFuture();
      CompletableFuture.anyOf(dialed, finished).join();
      if (!dialed.isDone()) {
        throw new ClosedChannelException();
      }
      line = track(new LettuceConnection(dialed.join(), eventLoops, onClosed), finished);
      return new Opened<>(dialed.join(), line);
    } catch (IOException | RuntimeException e) {
      throw LettuceConnection.failure(e);
    } finally {
      if (line == null) {
        finished.complete(null);
      }
    }
  }

  private LettuceConnection track(LettuceConnection line, CompletableFuture<Void> finished) {
    var unused =
        line.gone()
            .thenRun(
                () -> {
                  connections.remove(line);
                  finished.complete(null);
                });
    connections.add(line);
    return line;
  }

  private RedisURI plainUriOf(Endpoint endpoint) throws IOException {
    RedisURI uri = uriOf(endpoint).withTimeout(connectTimeout.multipliedBy(2)).build();
    // Lettuce announces these with CLIENT, on which some proxies hang up. With TLS it must send
    // something, or it would not wait for the handshake, and the cause of a failure would be lost.
    if (!uri.isSsl()) {
      uri.setLibraryName("");
      uri.setLibraryVersion("");
    }
    return uri;
  }

  /** Lettuce 6's own copy forgets that the keep-alive times were set. */
  private static SocketOptions.Builder copyOf(SocketOptions options) {
    return ClientFields.find(options, "extendedKeepAlive", Boolean.class).orElse(false)
        ? options.mutate().keepAlive(options.getKeepAlive())
        : options.mutate();
  }

  /** Lettuce 7 asks for them with another CLIENT command. Lettuce 6 lacks the class. */
  private static ClientOptions.Builder withoutMaintenanceNotices(ClientOptions.Builder options) {
    try {
      Class<?> config = Class.forName("io.lettuce.core.MaintNotificationsConfig");
      ClientOptions.Builder.class
          .getMethod("maintNotificationsConfig", config)
          .invoke(options, config.getMethod("disabled").invoke(null));
    } catch (ReflectiveOperationException e) {
      // This version asks for none.
    }
    return options;
  }

  private record Opened<C>(C connection, LettuceConnection line) {}

  private record ChannelTracker(
      NettyCustomizer next, OpenSockets channels, Set<EventLoop> eventLoops)
      implements NettyCustomizer {
    @Override
    public void afterBootstrapInitialized(Bootstrap bootstrap) {
      next.afterBootstrapInitialized(bootstrap);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Netty returns futures for chaining.
    public void afterChannelInitialized(Channel channel) {
      next.afterChannelInitialized(channel);
      eventLoops.add(channel.eventLoop());
      Closer closer = channel::close;
      channel.closeFuture().addListener(closed -> channels.remove(closer));
      channels.add(closer);
    }
  }
}
