package io.dmutex.peer;

import static io.dmutex.peer.Group.TIMEOUT;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.testkit.tls.Certificates;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Secrets and certificates that change while a group runs. */
@Execution(ExecutionMode.CONCURRENT)
class RotationTest {
  private static final String LEASE = "lease=5s";

  @Test
  void everyMemberStaysInTheViewWhileTheSecretIsRolled() throws Exception {
    try (Group group = new Group(Scheme.CENTRAL, 3, LEASE)) {
      MutexClient[] members = new MutexClient[3];
      for (int slot = 0; slot < 3; slot++) {
        members[slot] = group.connect(group.memberUri(slot) + "&secret=a");
      }
      Group.awaitView(members[0], 3);

      for (String step : List.of("&secret=b&old-secret=a", "&secret=b")) {
        for (int slot = 0; slot < 3; slot++) {
          Hold hold = members[(slot + 1) % 3].mutex("held").acquire(TIMEOUT);
          members[slot].close();
          members[slot] = group.connect(group.memberUri(slot) + step);
          Group.awaitView(members[slot], 3);
          assertThat(hold.isValid()).isTrue();
          assertThat(members[slot].mutex("held").tryAcquire()).isEmpty();
          hold.close();
        }
      }

      Group.assertRefused(group.connect(group.guestUri() + "&secret=a"), "another secret");
    }
  }

  @Test
  void aMemberReadsItsSecretsForEachConnection(@TempDir Path folder) throws Exception {
    Path secret = Files.writeString(folder.resolve("secret"), "a");
    Path old = Files.writeString(folder.resolve("old"), "a");
    try (Group group = new Group(Scheme.CENTRAL, 1, LEASE)) {
      group.connect(group.memberUri(0) + "&secret-file=" + secret + "&old-secret-file=" + old);
      Hold hold = group.connect(group.guestUri() + "&secret=a").mutex("held").acquire(TIMEOUT);

      Files.writeString(secret, "b");
      for (String known : List.of("&secret=a", "&secret=b", "&secret=c&old-secret=b")) {
        assertGetsIn(group, known);
      }
      Group.assertRefused(
          group.connect(group.guestUri() + "&secret=c&old-secret=d"), "another secret");
      Files.writeString(old, "b");

      Group.assertRefused(group.connect(group.guestUri() + "&secret=a"), "another secret");
      assertThat(hold.isValid()).isTrue();
    }
  }

  @Test
  void aMemberReadsItsCertificatesForEachConnectionOrKeepsTheLastUsable(@TempDir Path folder)
      throws Exception {
    try (Certificates first = Certificates.create();
        Certificates second = Certificates.create();
        Group group = new Group(Scheme.CENTRAL, 1, LEASE)) {
      group.connect(group.memberUri(0) + install(first, folder));
      assertGetsIn(group, "&" + first.mutualOptions());

      install(second, folder);
      assertGetsIn(group, "&" + second.mutualOptions());
      Group.assertRefused(group.connect(group.guestUri() + "&" + first.mutualOptions()), "TLS");

      Files.writeString(folder.resolve("key.pem"), "half a key");
      assertGetsIn(group, "&" + second.mutualOptions());
    }
  }

  @Test
  void anOldSecretAloneOrAnEmptyOneIsRefused() {
    String uri = new Group(Scheme.CENTRAL, 1, LEASE).guestUri();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MutexClient.connect(uri + "&old-secret=a"))
        .withMessageContaining("needs the new one");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MutexClient.connect(uri + "&secret=a&old-secret="))
        .withMessageContaining("old-secret is empty");
  }

  private static void assertGetsIn(Group group, String options) throws InterruptedException {
    try (MutexClient guest = group.connect(group.guestUri() + options)) {
      assertThat(guest.mutex("lock").acquire(TIMEOUT).isValid()).isTrue();
    }
  }

  private static String install(Certificates from, Path folder) throws Exception {
    return "&ca-file=%s&cert-file=%s&key-file=%s"
        .formatted(
            Files.copy(from.caFile(), folder.resolve("ca.pem"), REPLACE_EXISTING),
            Files.copy(from.serverCertFile(), folder.resolve("cert.pem"), REPLACE_EXISTING),
            Files.copy(from.serverKeyFile(), folder.resolve("key.pem"), REPLACE_EXISTING));
  }
}
