package io.dmutex.testkit.server;

import io.dmutex.testkit.internal.DataFolder;
import io.dmutex.testkit.internal.LoopbackPorts;
import io.dmutex.testkit.proxy.Ports;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.apache.zookeeper.server.ContainerManager;
import org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.jspecify.annotations.Nullable;

/** Runs ZooKeeper's own server classes in this JVM, on a temporary folder. */
final class EmbeddedZooKeeper implements Launcher {
  private static final int NO_CONNECTION_LIMIT = 0;

  private record Running(ServerCnxnFactory listener, Server server, ContainerManager sweeper) {}

  /** A subclass, because the sweeper needs a protected field. */
  private static final class Server extends org.apache.zookeeper.server.ZooKeeperServer {
    Server(File folder, int tickMillis) throws IOException {
      super(folder, folder, tickMillis);
      setMaxSessionTimeout(ZooKeeperServer.MAX_SESSION_MILLIS);
    }

    ContainerManager sweeper() {
      return new ContainerManager(
          getZKDatabase(),
          firstProcessor,
          ZooKeeperServer.SWEEP_MILLIS,
          ZooKeeperServer.SWEEPS_PER_MINUTE);
    }
  }

  private final int port;
  private final int tickMillis;
  private final DataFolder folder = new DataFolder("dmutex-zookeeper-");
  private @Nullable Running running;

  EmbeddedZooKeeper(int port, int tickMillis) {
    this.port = port;
    this.tickMillis = tickMillis;
  }

  @Override
  public void start() throws IOException, InterruptedException {
    // ZooKeeper takes these from nowhere else. The application's own values win.
    ZooKeeperServer.PROPERTIES.forEach(System.getProperties()::putIfAbsent);
    Server server = new Server(folder.path().toFile(), tickMillis);
    ServerCnxnFactory listener = new NIOServerCnxnFactory();
    listener.configure(Ports.loopback(port), NO_CONNECTION_LIMIT, 512);
    listener.startup(server);
    ContainerManager sweeper = server.sweeper();
    sweeper.start();
    running = new Running(listener, server, sweeper);
  }

  @Override
  public boolean isRunning() {
    return running != null;
  }

  /** Clients cannot tell this from a crash: either way connections drop and sessions stay. */
  @Override
  public void stop(boolean gracefully) {
    Running ending = Objects.requireNonNull(running);
    running = null;
    ending.sweeper().stop();
    ending.listener().shutdown();
    try {
      ending.server().getTxnLogFactory().close();
      LoopbackPorts.awaitClosed(port);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void freeze(boolean frozen) {
    throw new UnsupportedOperationException(
        "A ZooKeeper in the test's JVM cannot be frozen; start it with ownJvm()");
  }

  @Override
  public void erase() throws IOException {
    folder.delete();
  }

  @Override
  public String log() {
    return "It runs in this JVM and logs through SLF4J.";
  }
}
