package io.dmutex.zookeeper;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A server in this JVM, for tests that must set what no client can. */
final class BareServer implements AutoCloseable {
  static final String HOST = "127.0.0.1";

  private final ZooKeeperServer internals;
  private final ServerCnxnFactory listener;

  BareServer(Path folder) throws IOException, InterruptedException {
    internals = new ZooKeeperServer(folder.toFile(), folder.toFile(), 1_000);
    listener =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    listener.startup(internals);
  }

  ZooKeeperServer internals() {
    return internals;
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.shutdown();
    internals.getTxnLogFactory().close();
  }
}
