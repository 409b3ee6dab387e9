package io.dmutex.peer;

import static io.dmutex.peer.Group.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.testkit.tls.Certificates;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Who gets into a group that uses TLS. */
class AccessTest {
  private static final String LEASE = "lease=3s&";
  private static final Certificates OURS = Certificates.create();
  private static final Certificates THEIRS = Certificates.forHosts("elsewhere.test");

  @AfterAll
  static void removeCertificates() {
    OURS.close();
    THEIRS.close();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void withTlsAndASecretAGuestNeedsBothButNoCertificate() throws Exception {
    try (Group group = Group.started(Scheme.CENTRAL, 2, LEASE + "secret=s&" + Group.tls(OURS))) {
      assertGetsIn(guest(group, "secret=s&" + OURS.trustOptions()));
      Group.assertRefused(guest(group, OURS.trustOptions()), "another secret");
      Group.assertRefused(guest(group, "secret=s&" + THEIRS.trustOptions()), "TLS handshake");
      assertStaysOut(guest(group, "secret=s"), "TLS");
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void withoutASecretTlsIsMutual(@TempDir Path folder) throws Exception {
    Path both =
        Files.writeString(
            folder.resolve("both.pem"),
            Files.readString(OURS.clientCertFile()) + Files.readString(OURS.clientKeyFile()));
    String foreign = THEIRS.mutualOptions().replace(THEIRS.trustOptions(), OURS.trustOptions());
    try (Group group = Group.started(Scheme.TOKEN_RING, 2, LEASE + Group.tls(OURS))) {
      assertGetsIn(guest(group, OURS.mutualOptions()));
      assertGetsIn(guest(group, OURS.trustOptions() + "&cert-file=" + both));
      assertStaysOut(guest(group, OURS.trustOptions()), "certificate");
      assertStaysOut(guest(group, foreign), "certificate");
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void mutualTlsCanBeAskedForBesideASecret() throws Exception {
    String options = LEASE + "secret=s&mutual-tls&" + Group.tls(OURS);
    try (Group group = Group.started(Scheme.CENTRAL, 1, options)) {
      assertGetsIn(guest(group, "secret=s&" + OURS.mutualOptions()));
      assertStaysOut(guest(group, "secret=s&" + OURS.trustOptions()), "certificate");
      Group.assertRefused(guest(group, OURS.mutualOptions()), "another secret");
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aCertificateMustNameItsMemberUnlessToldOtherwise() throws Exception {
    try (Group group = Group.started(Scheme.CENTRAL, 1, LEASE + Group.tls(THEIRS))) {
      Group.assertRefused(guest(group, THEIRS.mutualOptions()), "127.0.0.1 found");
      assertGetsIn(guest(group, THEIRS.mutualOptions() + "&verify-hostname=false"));
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aGuestWithTlsNeverFallsBackToNone() {
    try (Group group = Group.started(Scheme.CENTRAL, 1, LEASE)) {
      Group.assertRefused(guest(group, OURS.trustOptions()), "does not use TLS");
    }
  }

  private static MutexClient guest(Group group, String options) {
    return group.connect(group.guestUri().replaceFirst("\\?.*", "?" + LEASE) + options);
  }

  private static void assertGetsIn(MutexClient guest) throws InterruptedException {
    try (guest;
        Hold hold = guest.mutex("lock").acquire(TIMEOUT)) {
      assertThat(hold.isValid()).isTrue();
    }
  }

  /** For a refusal that may show as no more than a closed connection. */
  private static void assertStaysOut(MutexClient guest, String hint) {
    try (guest) {
      assertThatThrownBy(() -> guest.mutex("lock").tryAcquire())
          .isInstanceOf(MutexUnavailableException.class)
          .hasMessageContaining(hint);
    }
  }
}
