package io.dmutex.peer.internal.net;

import io.dmutex.internal.concurrent.Failures;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.NetUtil;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accepts connections on a thread of its own, and hands them to the event loop. A loop that dies of
 * a full heap never frees the sockets that are registered with it, and the member that replaces it
 * needs this port. An interrupt of the thread closes the socket.
 */
final class ListeningSocket implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(ListeningSocket.class);
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private final ServerSocketChannel socket;
  private final EventLoop loop;
  private final ChannelHandler initializer;
  private final Runnable acceptOne = this::acceptOne;

  /** Binds the port, or throws. */
  ListeningSocket(InetSocketAddress address, EventLoop loop, ChannelHandler initializer)
      throws IOException {
    this.loop = loop;
    this.initializer = initializer;
    socket = ServerSocketChannel.open();
    try {
      socket.bind(address, NetUtil.SOMAXCONN);
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  @Override
  public void run() {
    while (socket.isOpen()) {
      Failures.contain(acceptOne);
    }
  }

  void close() {
    close(socket);
  }

  private void acceptOne() {
    try {
      SocketChannel accepted = socket.accept();
      if (loop.isShuttingDown()) {
        close(accepted);
        return;
      }
      Channel channel = new NioSocketChannel(accepted);
      channel.pipeline().addLast(initializer);
      // Waiting keeps a flood of connections out of the loop's queue.
      loop.register(channel).awaitUninterruptibly(PAUSE.toMillis());
    } catch (IOException e) {
      if (socket.isOpen()) {
        LOG.warn("Could not accept a connection: {}", e.getMessage());
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
  }

  private static void close(Closeable closeable) {
    try {
      closeable.close();
    } catch (IOException e) {
      LOG.debug("Could not close a socket", e);
    }
  }
}
