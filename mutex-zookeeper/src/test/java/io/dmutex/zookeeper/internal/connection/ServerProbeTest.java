package io.dmutex.zookeeper.internal.connection;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.testkit.proxy.Ports;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerProbeTest {
  /** These are the steps of a server's start, up to the one that opens its database. */
  @Test
  void aStartingServerIsRecognizedThoughItDoesNotHangUp(@TempDir Path folder) throws Exception {
    // The first server in a JVM fixes the allowed commands, and other tests need them all.
    System.getProperties().putIfAbsent("zookeeper.4lw.commands.whitelist", "*");
    FileTxnSnapLog files = new FileTxnSnapLog(folder.toFile(), folder.toFile());
    ZooKeeperServer starting = new ZooKeeperServer(files, 100, -1, -1, -1, null, "");
    InetSocketAddress address = Ports.loopback(Ports.free());
    ServerCnxnFactory listener = new NIOServerCnxnFactory();
    listener.configure(address, 0);
    listener.start();
    listener.setZooKeeperServer(starting);
    try {
      assertThatThrownBy(() -> new ServerProbe(Optional.empty()).requireServing(address))
          .isInstanceOf(ProtocolException.class)
          .hasMessageContaining("is not serving");
    } finally {
      listener.shutdown();
      files.close();
    }
  }
}
