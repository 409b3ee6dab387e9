package io.dmutex.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.MutexClients;
import io.dmutex.testkit.proxy.FaultProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake gets one error that names the cause and no secret. */
class BadInputTest extends ZooKeeperTestBase {
  private static final String SECRET = "hunter2";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          zookeeper://                                      | names no host
          zookeeper://app:hunter2@127.0.0.1:99999           | port
          zookeeper://hunter2@127.0.0.1:1                   | both a user and a password
          zookeeper://a%3Ab:hunter2@127.0.0.1:1             | cannot hold a colon
          zookeeper://app:hunter2@127.0.0.1:1/a//b          | no ZooKeeper path
          zookeeper://app:hunter2@127.0.0.1:1/zookeeper/x   | keeps its own nodes
          zookeeper://app:hunter2@127.0.0.1:1?chroot=/a/../b | chroot is no ZooKeeper path
          zookeeper://app:hunter2@127.0.0.1:1?leese=5s      | valid options: acl, ca-file
          zookeeper://app:hunter2@127.0.0.1:1?lease=5       | lease must be a duration
          zookeeper://app:hunter2@127.0.0.1:1?acl=mine      | creator or open
          zookeeper://app:hunter2@127.0.0.1:1?password-file=x | both a password and a password-file
          zookeeper://app@127.0.0.1:1?password-file=absent  | password-file cannot be read
          zookeeper://127.0.0.1:1?ca-file=absent.pem        | ca-file cannot be read
          zookeeper://127.0.0.1:1?ca-file=pom.xml           | holds no PEM certificate
          zookeeper://127.0.0.1:1?key-file=pom.xml          | key-file needs cert-file
          zookeeper://127.0.0.1:1?tls=false&ca-file=pom.xml | tls=false, but ca-file asks for TLS
          """)
  void aBadUriIsRefusedAtOnce(String uri, String cause) {
    assertNames(
        catchThrowable(() -> MutexClient.connect(uri)), IllegalArgumentException.class, cause);
    assertNames(
        catchThrowable(() -> ZooKeeperMutexBuilder.fromUri(uri).build()),
        IllegalArgumentException.class,
        cause);
  }

  @Test
  void theBuilderRefusesAnotherBackendsUri() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ZooKeeperMutexBuilder.fromUri("memory://test"))
        .withMessageContaining("zookeeper://");
  }

  @Test
  void aUriWorksAsPeopleTypeIt() throws Exception {
    String typed = " ZooKeeper://%s , %s/%s/?LEASE=20S&Token-Floor=1000000000000 \n";
    Hold hold =
        connect(typed.formatted(server.address(), server.address(), root))
            .mutex("a")
            .acquire(PATIENCE);

    assertThat(children(root + "/a")).hasSize(1);
    assertThat(hold.fencingToken()).isGreaterThan(1_000_000_000_000L);
  }

  @Test
  void aClosedPortIsNamed() {
    FaultProxy closed = proxy();
    closed.refuse();

    assertEveryCallSays(closed.address(), closed.address() + " cannot be reached");
  }

  @Test
  void aPortWithAnotherServiceIsNamed() throws IOException {
    ServerSocket other = closing(new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
    new Thread(() -> answerAsAWebServer(other)).start();

    assertEveryCallSays("127.0.0.1:" + other.getLocalPort(), "does not answer as ZooKeeper");
  }

  @Test
  void oneDeadServerInTheListIsSkipped() throws Exception {
    FaultProxy dead = proxy();
    dead.refuse();

    for (int shuffle = 0; shuffle < 4; shuffle++) {
      MutexClient client = connect(server.uri() + "," + dead.address() + root);
      assertThat(client.mutex("n" + shuffle).acquire(PATIENCE).isValid()).isTrue();
    }
  }

  private void assertEveryCallSays(String address, String cause) {
    MutexClient client = connect("zookeeper://app:" + SECRET + "@" + address + "?timeout=300ms");
    await()
        .untilAsserted(
            () -> {
              assertNames(
                  catchThrowable(() -> client.mutex("a").tryAcquire()),
                  MutexUnavailableException.class,
                  cause);
              assertNames(
                  catchThrowable(() -> client.admin().inspect("a")),
                  MutexUnavailableException.class,
                  cause);
              assertNames(
                  catchThrowable(() -> MutexClients.check(client)),
                  MutexUnavailableException.class,
                  cause);
            });
    assertThat(client.toString()).doesNotContain(SECRET);
  }

  private static void assertNames(Throwable error, Class<?> type, String cause) {
    assertThat(error).isInstanceOf(type).hasMessageContaining(cause);
    for (Throwable each = error; each != null; each = each.getCause()) {
      assertThat(each.toString()).doesNotContain(SECRET);
    }
  }

  private static void answerAsAWebServer(ServerSocket listener) {
    while (!listener.isClosed()) {
      try (Socket socket = listener.accept()) {
        socket.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));
      } catch (IOException closed) {
        // The loop's condition tells a closed listener from a client that hung up.
      }
    }
  }
}
