package io.dmutex.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.dmutex.testkit.tls.Certificates;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class ZooKeeperEnsembleTest {
  @Test
  void aCutOffFollowerServesStaleDataAndAKilledLeaderIsReplaced() throws Exception {
    try (ZooKeeperEnsemble ensemble =
        ZooKeeperEnsemble.start(ZooKeeperServer.builder().config("syncLimit", "600"))) {
      ZooKeeperServer leader = ensemble.leader();
      ZooKeeperServer follower = ensemble.followers().get(0);
      ZooKeeper writer = new ZooKeeper(leader.address(), 60_000, event -> {});
      ZooKeeper reader = new ZooKeeper(follower.address(), 60_000, event -> {});
      try {
        assertThat(reader.exists("/news", false)).isNull();
        ensemble.quorumLinks(follower).cut();
        writer.create("/news", new byte[0], OPEN_ACL_UNSAFE, PERSISTENT);
        Thread.sleep(300);
        assertThat(reader.exists("/news", false)).isNull();
        ensemble.quorumLinks(follower).heal();
      } finally {
        writer.close();
        reader.close();
      }
      await()
          .atMost(Duration.ofSeconds(60))
          .ignoreExceptions()
          .until(() -> follower.nodes().contains("/news"));

      leader.kill();
      assertThat(ensemble.leader()).isNotEqualTo(leader);
      leader.restart();
      ensemble.awaitReady();
      assertThat(ensemble.followers()).hasSize(2).contains(leader);

      long epoch = epochOf(ensemble);
      ensemble.rollingRestart();
      assertThat(epochOf(ensemble)).isGreaterThan(epoch);
      assertThat(leader.nodes()).contains("/news");
    }
  }

  @Test
  void aServerSpeaksMutualTlsOnlyWithItsOwnAuthority() throws Exception {
    try (Certificates own = Certificates.create();
        Certificates foreign = Certificates.create();
        ZooKeeperServer server = ZooKeeperServer.builder().mutualTls(own).start()) {
      assertThat(server.uri())
          .isEqualTo("zookeeper://" + server.address() + "?" + own.mutualOptions());
      await()
          .atMost(Duration.ofSeconds(60))
          .ignoreExceptions()
          .until(() -> ruok(server, own.clientContext()).equals("imok"));
      assertThatThrownBy(() -> ruok(server, foreign.clientContext()))
          .isInstanceOf(IOException.class);
    }
  }

  /** Every election raises the upper half of the transaction id. */
  private static long epochOf(ZooKeeperEnsemble ensemble) {
    String zxid = ensemble.leader().command("srvr").replaceAll("(?s).*Zxid: (\\S+).*", "$1");
    return Long.decode(zxid) >> 32;
  }

  private static String ruok(ZooKeeperServer server, SSLContext context) throws IOException {
    try (Socket socket = context.getSocketFactory().createSocket(server.host(), server.port())) {
      SSLParameters checkHost = new SSLParameters();
      checkHost.setEndpointIdentificationAlgorithm("HTTPS");
      ((SSLSocket) socket).setSSLParameters(checkHost);
      socket.getOutputStream().write("ruok".getBytes(UTF_8));
      return new String(socket.getInputStream().readNBytes(4), UTF_8);
    }
  }
}
