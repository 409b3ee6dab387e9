package io.dmutex.redis.internal.driver.jedis;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.ClientFields;
import io.dmutex.redis.internal.driver.Command;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.function.Function;
import javax.net.ssl.SSLSocket;
import redis.clients.jedis.Connection;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.util.IOUtils;

/**
 * Has Jedis connect and log in with the application's settings, and takes the socket over. Such a
 * connection belongs to no pool, so the application cannot keep it from us.
 */
final class BorrowedJedis extends JedisDriver {
  private final Function<Endpoint, Connection> connections;

  BorrowedJedis(
      Function<Endpoint, Connection> connections, Intervals intervals, DaemonThreads threads) {
    super(intervals, threads);
    this.connections = connections;
  }

  @Override
  Dialed dial(Endpoint endpoint) throws IOException {
    Connection connection = connections.apply(endpoint);
    try {
      connection.connect();
      Socket socket = ClientFields.read(connection, "socket", Socket.class);
      socket.setSoTimeout(0);
      boolean resp3 = connection.getRedisProtocol() == RedisProtocol.RESP3;
      return new Dialed(
          socket, closerOf(socket), resp3 ? List.of(Command.of("HELLO", "2")) : List.of());
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(connection);
      throw e;
    }
  }

  /** Closing TLS writes to the socket, which may block. */
  private Closeable closerOf(Socket socket) {
    return socket instanceof SSLSocket
        ? () -> threads.newThread(() -> IOUtils.closeQuietly(socket)).start()
        : socket;
  }
}
