package io.dmutex.zookeeper.internal.connection;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.testkit.server.ServerExtension;
import io.dmutex.testkit.server.ZooKeeperServer;
import io.dmutex.testkit.tls.Certificates;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.ZKClientConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Each trick on a bare ZooKeeper client. {@code scripts/versions} runs it on each version. */
@ExtendWith(ServerExtension.class)
class ClientInternalsTest {
  @Test
  void aDroppedConnectionIsDialledAgainInTheSameSession(ZooKeeperServer server) throws Exception {
    try (Client client = new Client(server, new ZKClientConfig())) {
      client.expect(KeeperState.SyncConnected);
      long session = client.handle.getSessionId();

      client.dropConnection();

      client.expect(KeeperState.Disconnected);
      client.expect(KeeperState.SyncConnected);
      assertThat(client.handle.getSessionId()).isEqualTo(session);
    }
  }

  @Test
  void theSleepBeforeAReconnectIsSkippedAndNoInterruptIsLeft(ZooKeeperServer server)
      throws Exception {
    try (Client client = new Client(server, new ZKClientConfig())) {
      client.expect(KeeperState.SyncConnected);
      while (!client.sleepsWhileReconnecting()) {
        // The sleep is there to be seen, but its length is random and may be zero.
      }

      client.skipsSleep = true;

      for (int i = 0; i < 3; i++) {
        assertThat(client.sleepsWhileReconnecting()).isFalse();
      }
      assertThat(client.stayedInterrupted).isFalse();
    }
  }

  @Test
  void aSessionCanBeExpiredWithoutAServersWord(ZooKeeperServer server) throws Exception {
    try (Client client = new Client(server, new ZKClientConfig())) {
      client.expect(KeeperState.SyncConnected);

      ClientInternals.expireSession(client.handle);

      client.expect(KeeperState.Expired);
      assertThat(client.handle.getState().isAlive()).isFalse();
    }
  }

  @Test
  void theContextIsUsedByExactlyTheVersionsThatAreSaidToUseIt() throws Exception {
    try (Certificates certificates = Certificates.forHosts("127.0.0.1");
        ZooKeeperServer secure = ZooKeeperServer.builder().mutualTls(certificates).start();
        // Only this context trusts the server, and has a certificate that the server accepts.
        Client client =
            new Client(secure, ClientInternals.configWith(certificates::clientContext))) {
      while (client.events.isEmpty()
          && !(ClientInternals.ignoresSslContext() && client.dials > 2)) {
        Thread.sleep(10);
      }

      assertThat(client.events.contains(KeeperState.SyncConnected))
          .isEqualTo(!ClientInternals.ignoresSslContext());
    }
  }

  @Test
  void noVersionAcceptsACertificateForAnotherHost() throws Exception {
    try (Certificates certificates = Certificates.forHosts("elsewhere.test");
        ZooKeeperServer secure = ZooKeeperServer.builder().tls(certificates).start();
        Client client =
            new Client(secure, ClientInternals.configWith(certificates::clientContext))) {
      while (client.events.isEmpty() && client.dials <= 2) {
        Thread.sleep(10);
      }

      assertThat(client.events).doesNotContain(KeeperState.SyncConnected);
    }
  }

  /** A handle on one server, with the host provider that the tricks ask for. */
  private static final class Client implements HostProvider, AutoCloseable {
    final BlockingQueue<KeeperState> events = new LinkedBlockingQueue<>();
    final AtomicBoolean stayedInterrupted = new AtomicBoolean();
    final ZooKeeperServer server;
    final InetSocketAddress address;
    final ZooKeeper handle;
    volatile boolean skipsSleep;
    volatile int dials;

    /** The I/O thread, from its choice of a server until it is connected. */
    volatile Thread dialling;

    Client(ZooKeeperServer server, ZKClientConfig config) throws IOException {
      this.server = server;
      address =
          new InetSocketAddress(
              InetAddress.getByAddress("127.0.0.1", new byte[] {127, 0, 0, 1}), server.port());
      handle =
          new ZooKeeper(
              server.address(), 60_000, event -> events.add(event.getState()), false, this, config);
    }

    void expect(KeeperState state) throws InterruptedException {
      assertThat(events.poll(60, SECONDS)).isEqualTo(state);
    }

    void dropConnection() throws IOException {
      ClientInternals.dropConnection(handle, server.address());
    }

    boolean sleepsWhileReconnecting() throws Exception {
      dropConnection();
      boolean slept = false;
      while (!events.contains(KeeperState.SyncConnected)
          && !Thread.currentThread().isInterrupted()) {
        Thread thread = dialling;
        slept |= thread != null && thread.getState() == Thread.State.TIMED_WAITING;
        LockSupport.parkNanos(1_000_000);
      }
      expect(KeeperState.Disconnected);
      expect(KeeperState.SyncConnected);
      return slept;
    }

    @Override
    public int size() {
      return 1;
    }

    @Override
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the I/O thread writes.
    public InetSocketAddress next(long spinDelay) {
      dials++;
      dialling = Thread.currentThread();
      if (skipsSleep) {
        ClientInternals.skipReconnectSleep();
      }
      return address;
    }

    @Override
    public void onConnected() {
      stayedInterrupted.compareAndSet(false, Thread.currentThread().isInterrupted());
      dialling = null;
    }

    @Override
    public boolean updateServerList(Collection<InetSocketAddress> all, InetSocketAddress current) {
      return true;
    }

    @Override
    public void close() {
      try {
        handle.close();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
