package io.dmutex.testkit.server;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Ports;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * A process that is being started has a copy of every socket of this JVM for a moment. What listens
 * in this JVM must close its port, and open it again, although other tests start processes.
 */
@Timeout(120)
class PortReuseTest {
  private final ExecutorService background = Executors.newSingleThreadExecutor();
  private volatile boolean done;
  private Future<?> starting;

  @BeforeEach
  void keepStartingProcesses() {
    starting =
        background.submit(
            () -> {
              while (!done) {
                new ProcessBuilder("true").start().waitFor();
              }
              return null;
            });
  }

  @AfterEach
  void stopStartingProcesses() throws Exception {
    done = true;
    background.shutdown();
    starting.get();
  }

  @Test
  void aProxyRefusesAndHeals() throws IOException {
    try (FaultProxy proxy = FaultProxy.to(Ports.LOOPBACK, Ports.free())) {
      for (int i = 0; i < 200; i++) {
        proxy.refuse();
        assertClosed(proxy.port());
        proxy.heal();
      }
    }
  }

  @Test
  void aZooKeeperInThisJvmStopsAndRestarts() throws IOException {
    try (ZooKeeperServer server = ZooKeeperServer.startLocal()) {
      for (int i = 0; i < 30; i++) {
        server.kill();
        assertClosed(server.port());
        server.restart();
      }
    }
  }

  private static void assertClosed(int port) throws IOException {
    try (Socket socket = new Socket()) {
      assertThatThrownBy(() -> socket.connect(Ports.loopback(port)))
          .isInstanceOf(ConnectException.class);
    }
  }
}
