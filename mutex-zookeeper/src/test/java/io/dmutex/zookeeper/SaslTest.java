package io.dmutex.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.process.ChildJvm;
import io.dmutex.testkit.server.ZooKeeperServer;
import io.dmutex.testkit.tls.Certificates;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.security.auth.login.Configuration;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that requires SASL. The client has a JVM of its own, since JAAS is set for a JVM. */
class SaslTest extends ClientTestBase {
  private static final String JAAS_FILE = "java.security.auth.login.config";
  private static final String ALLOW_DIGEST_MD5 = "-Dzookeeper.fips-mode=false";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRefusedClientGetsInOnceItsLoginIsRight(boolean tls, @TempDir Path folder) throws Exception {
    Path accounts = write(folder.resolve("server"), "Server", "user_app=\"right\"");
    ZooKeeperServer.Builder settings =
        ZooKeeperServer.builder()
            .config("authProvider.1", "org.apache.zookeeper.server.auth.SASLAuthenticationProvider")
            .jvmOptions("-D" + JAAS_FILE + "=" + accounts, ALLOW_DIGEST_MD5);
    if (tls) {
      settings.tls(closing(Certificates.create()));
    }
    ZooKeeperServer server = closing(settings.start());
    List<String> options =
        List.of("-D" + JAAS_FILE + "=" + folder.resolve("client"), ALLOW_DIGEST_MD5);

    ChildJvm client = closing(ChildJvm.start(options, Main.class, server.uri()));

    client.await("refused");
    assertThat(client.await("valid: ")).isEqualTo("true");
  }

  private static Path write(Path file, String section, String entries) throws Exception {
    return Files.writeString(
        file,
        "%s { org.apache.zookeeper.server.auth.DigestLoginModule required %s; };"
            .formatted(section, entries));
  }

  static final class Main {
    public static void main(String[] arguments) throws Exception {
      Path login = Path.of(System.getProperty(JAAS_FILE));
      write(login, "Client", "username=\"app\" password=\"wrong\"");
      // This ACL needs an identity, so a client that skipped SASL would get no lock.
      try (MutexClient client = MutexClient.connect(Uris.with(arguments[0], "acl=creator"))) {
        await().until(() -> isRefused(client));
        System.out.println("refused");

        write(login, "Client", "username=\"app\" password=\"right\"");
        Configuration.getConfiguration().refresh();
        System.out.println("valid: " + client.mutex("a").acquire(PATIENCE).isValid());
      }
    }

    private static boolean isRefused(MutexClient client) throws InterruptedException {
      try {
        client.mutex("a").acquire(Duration.ofMillis(300)).close();
        return false;
      } catch (MutexUnavailableException e) {
        return String.valueOf(e.getMessage())
            .contains("did not accept this client's authentication");
      }
    }
  }
}
