package io.dmutex.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.MutexClient;
import io.dmutex.contract.support.StalledNames;
import io.dmutex.testkit.proxy.FaultProxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** How a client dials, and how it keeps its connections. */
class ConnectionTest extends PostgresTestBase {
  @Test
  void dialsSlowDownInAnOutage() throws Exception {
    ServerSocket balancer = closing(new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
    String uri = "postgresql://app@127.0.0.1:" + balancer.getLocalPort() + "/shop?sslmode=disable";
    connect(uri).mutex("a").acquireAsync(PATIENCE);
    for (int i = 0; i < 4; i++) {
      balancer.accept().close();
    }

    long began = System.nanoTime();
    for (int i = 0; i < 9; i++) {
      balancer.accept().close();
    }

    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(1600));
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aHangingNameServerHoldsUpNeitherConnectNorAReconnect(@TempDir Path folder) throws Exception {
    FaultProxy network = closing(server.newProxy());
    String uri = own(server.uri(network)).replace(network.host(), StalledNames.HOST);
    StalledNames client = closing(new StalledNames(folder, uri));
    client.answer();
    String host = client.lock();

    client.stall();
    network.reset();

    assertThat(client.lock()).isEqualTo(host);
  }

  @Test
  void idleConnectionsOutlastTheServersIdleTimeout() throws Exception {
    MutexClient client = client("lease=2s", "options=-c%20idle_session_timeout%3D3s");
    client.mutex("a").acquire(PATIENCE).close();

    String old =
        "select count(*) from pg_stat_activity"
            + " where application_name = '#' and backend_start < now() - interval '4s'";
    await().until(() -> number(old) == 2);
  }
}
