package io.dmutex.zookeeper;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.contract.support.StalledNames;
import io.dmutex.internal.config.MachineName;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.ZooKeeperServer;
import io.dmutex.testkit.tls.Certificates;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Slow name servers, lost packets, and files that change under a running client. */
class SurroundingsTest extends ZooKeeperTestBase {
  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aHangingNameServerHoldsUpNeitherConnectNorAReconnect(@TempDir Path folder) throws Exception {
    FaultProxy proxy = proxy();
    String uri =
        "zookeeper://%s:%d%s?lease=30s&timeout=30s&restart-wait=0s"
            .formatted(StalledNames.HOST, proxy.port(), root);
    StalledNames client = closing(new StalledNames(folder, uri));
    client.answer();
    assertThat(client.lock()).isEqualTo(MachineName.read());

    client.stall();
    proxy.reset();

    assertThat(client.lock()).isEqualTo(MachineName.read());
  }

  @Test
  void aHoldOutlastsASilentDialToTheOnlyAddress() throws Exception {
    FaultProxy proxy = proxy();
    MutexClient client = connect(server.uri(proxy) + root, "lease=18s", "timeout=30s");
    Hold hold = client.mutex("a").acquire(PATIENCE);

    proxy.stall();
    long before = proxy.traffic().bytesToServer();
    proxy.reset();
    // A request for a session has 49 bytes, and a probe has 4.
    await().until(() -> proxy.traffic().bytesToServer() - before >= 49);
    proxy.strand();
    proxy.heal();

    assertThat(client.mutex("b").acquire(PATIENCE).isValid()).isTrue();
    assertThat(hold.isValid()).isTrue();
  }

  @Test
  void aNewConnectionHasTheNewPasswordAndKeepsTheOldHolds(@TempDir Path folder) throws Exception {
    FaultProxy proxy = proxy();
    Path file = Files.writeString(folder.resolve("password"), "old");
    outsider().create().forPath(root);
    String options = "lease=30s&timeout=30s";
    MutexClient client =
        connect("zookeeper://app@" + proxy.address() + root, options, "password-file=" + file);
    Hold old = client.mutex("old").acquire(PATIENCE);
    connect("zookeeper://app:new@" + server.address() + root).mutex("new").acquire(PATIENCE);
    assertThatThrownBy(() -> client.mutex("new").tryAcquire())
        .hasMessageContaining("not authorized");

    Files.writeString(file, "new");
    proxy.reset();

    assertThat(client.admin().inspect("new")).isPresent();
    assertThat(old.isValid()).isTrue();
    old.close();
    assertThat(client.mutex("old").acquire(PATIENCE).isValid()).isTrue();
  }

  @Test
  void aNewConnectionHasTheNewCertificatesOrElseTheLastUsable(@TempDir Path folder)
      throws Exception {
    Certificates right = closing(Certificates.forHosts("127.0.0.1"));
    Certificates wrong = closing(Certificates.forHosts("127.0.0.1"));
    FaultProxy proxy =
        closing(closing(ZooKeeperServer.builder().mutualTls(right).start()).newProxy());
    String uri = "zookeeper://" + proxy.address() + root + "?lease=30s&timeout=30s";
    MutexClient client = connect(uri, install(wrong, folder));

    install(right, folder);
    Hold hold = client.mutex("a").acquire(PATIENCE);
    Files.writeString(folder.resolve("key.pem"), "half a key");
    proxy.reset();

    assertThat(client.admin().inspect("a")).isPresent();
    assertThat(hold.isValid()).isTrue();
  }

  private static String install(Certificates from, Path folder) throws Exception {
    return "ca-file=%s&cert-file=%s&key-file=%s"
        .formatted(
            Files.copy(from.caFile(), folder.resolve("ca.pem"), REPLACE_EXISTING),
            Files.copy(from.clientCertFile(), folder.resolve("cert.pem"), REPLACE_EXISTING),
            Files.copy(from.clientKeyFile(), folder.resolve("key.pem"), REPLACE_EXISTING));
  }
}
