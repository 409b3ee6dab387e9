package io.dmutex.redis.internal.driver.jedis;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.Closer;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Connection;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.redis.internal.driver.OpenSockets;
import io.dmutex.redis.internal.driver.Results;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Runs a {@link JedisPipe} on each socket that a subclass opens. */
abstract class JedisDriver implements Driver {
  /**
   * A connected socket.
   *
   * @param closer closes it without blocking
   * @param setUp what must succeed before any other command
   */
  record Dialed(Socket socket, Closeable closer, List<Command> setUp) {}

  final Intervals intervals;
  final ThreadFactory threads;
  final OpenSockets sockets = new OpenSockets();

  JedisDriver(Intervals intervals, DaemonThreads threads) {
    this.intervals = intervals;
    this.threads = threads.factory("jedis");
  }

  abstract Dialed dial(Endpoint endpoint) throws IOException, GeneralSecurityException;

  @Override
  public final Connection connect(Endpoint endpoint, Runnable onClosed) {
    return open(endpoint, List.of(), message -> {}, onClosed);
  }

  @Override
  public final Closer subscribe(
      Endpoint endpoint, List<byte[]> channels, Consumer<byte[]> onMessage, Runnable onClosed) {
    // One at a time, since each channel has a reply of its own.
    List<Command> subscribe =
        channels.stream().map(channel -> new Command("SUBSCRIBE", List.of(channel))).toList();
    return open(endpoint, subscribe, onMessage, onClosed);
  }

  @Override
  public final int slotOf(byte[] key) {
    return JedisClusterCRC16.getSlot(key);
  }

  @Override
  public final void close() {
    sockets.close();
  }

  private JedisPipe open(
      Endpoint endpoint, List<Command> first, Consumer<byte[]> onMessage, Runnable onClosed) {
    try {
      Dialed dialed = dial(endpoint);
      List<Command> commands = new ArrayList<>(dialed.setUp());
      commands.addAll(first);
      CompletableFuture<Void> ended = new CompletableFuture<>();
      JedisPipe pipe =
          new JedisPipe(
              dialed.socket(), dialed.closer(), threads, onMessage, () -> ended.complete(null));
      sockets.add(pipe);
      var unused =
          ended.thenRun(
              () -> {
                sockets.remove(pipe);
                onClosed.run();
              });
      return setUp(pipe, commands);
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw JedisCalls.failure(e);
    }
  }

  private JedisPipe setUp(JedisPipe pipe, List<Command> commands) {
    try {
      pipe.start();
      for (Command command : commands) {
        Results.await(pipe.send(command), intervals.connectTimeout()).requireSuccess();
      }
      return pipe;
    } catch (RuntimeException e) {
      sockets.remove(pipe);
      pipe.close();
      throw e;
    }
  }
}
