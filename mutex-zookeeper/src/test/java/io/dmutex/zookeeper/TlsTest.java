package io.dmutex.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.MutexClients;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.ZooKeeperServer;
import io.dmutex.testkit.tls.Certificates;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One server that needs a client certificate, and whose own names 127.0.0.1 but not localhost. */
class TlsTest extends ZooKeeperTestBase {
  private static Certificates certificates;
  private static ZooKeeperServer secure;

  @BeforeAll
  static void startServer() {
    certificates = Certificates.forHosts("127.0.0.1");
    secure = ZooKeeperServer.builder().mutualTls(certificates).start();
  }

  @AfterAll
  static void stopServer() {
    secure.close();
    certificates.close();
  }

  @Test
  void aHoldSurvivesAReconnectAndIsHandedOver() throws Exception {
    FaultProxy proxy = closing(secure.newProxy());
    MutexClient client =
        at(proxy.address(), certificates.mutualOptions() + "&lease=60s&timeout=30s");
    Hold hold = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> next =
        queue(at(secure.address(), certificates.mutualOptions() + "&timeout=30s"), "a");

    proxy.reset();

    assertThat(MutexClients.check(client).get(0).detail()).startsWith("ZooKeeper 3.");
    hold.close();
    assertThat(get(next).isValid()).isTrue();
  }

  @Test
  void oneFileMayHoldCertificateAndKeyAndTheAclMayNameItsSubject(@TempDir Path folder)
      throws Exception {
    String both =
        Files.readString(certificates.clientKeyFile())
            + Files.readString(certificates.clientCertFile());
    Path file = Files.writeString(folder.resolve("both.pem"), both.replace("\n", "\r\n"));
    String asAnother =
        "&cert-file=%s&key-file=%s"
            .formatted(certificates.serverCertFile(), certificates.serverKeyFile());

    at(secure.address(), certificates.trustOptions() + "&acl=creator&cert-file=" + file)
        .mutex("a")
        .acquire(PATIENCE);

    assertRefused(at(secure.address(), certificates.trustOptions() + asAnother), "not authorized");
  }

  @Test
  void aCertificateWithoutItsKeyIsRefusedAtOnce() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> at(secure.address(), "cert-file=" + certificates.clientCertFile()))
        .withMessageContaining("Name one with key-file");
  }

  @Test
  void theHostNameIsVerifiedUnlessThatIsTurnedOff() throws Exception {
    String otherName = "localhost:" + secure.port();

    assertRefused(at(otherName, certificates.mutualOptions()), "No name matching localhost");
    MutexClient lax = at(otherName, certificates.mutualOptions() + "&verify-hostname=false");
    assertThat(lax.mutex("a").acquire(PATIENCE).isValid()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void anUnknownAuthorityIsRefusedEitherWay(String verifyHostname) {
    String options =
        "cert-file=%s&key-file=%s&verify-hostname=%s"
            .formatted(certificates.clientCertFile(), certificates.clientKeyFile(), verifyHostname);

    assertRefused(at(secure.address(), options), "PKIX path");
  }

  @Test
  void aMissingClientCertificateIsNamed() {
    assertRefused(at(secure.address(), certificates.trustOptions()), "certificate");
  }

  @Test
  void mixingUpPlainAndSecurePortsIsNamed() {
    assertRefused(at(secure.address(), ""), "needs tls=true");
    assertRefused(at(server.address(), certificates.trustOptions()), "TLS");
  }

  private MutexClient at(String address, String options) {
    return connect("zookeeper://" + address + root + "?" + options);
  }

  private static void assertRefused(MutexClient client, String cause) {
    await()
        .untilAsserted(
            () -> {
              Throwable error =
                  catchThrowable(() -> client.mutex("a").acquire(Duration.ofMillis(300)));
              if (error == null) {
                throw new IllegalStateException("The client got in"); // Not retried.
              }
              assertThat(error)
                  .isInstanceOf(MutexUnavailableException.class)
                  .hasMessageContaining(cause);
            });
  }
}
