package io.dmutex.peer;

import static io.dmutex.peer.Group.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.testkit.proxy.Ports;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MisconfigurationTest {
  private static final String OPTIONS = "lease=2s&secret=hunter2";

  @ParameterizedTest(name = "{2}")
  @CsvSource(
      delimiter = '|',
      value = {
        "central: | token-ring: | runs the algorithm central, not token-ring",
        "lease=2s | lease=3s | has lease=2s, not 3s",
        "lease=2s | lease=2s&token-floor=7 | has token-floor=0, not 7",
        "hunter2 | hunter3 | has another secret",
        "&secret=hunter2 | '' | only one side has one"
      })
  void aMemberOrGuestThatDiffersIsToldHow(String right, String wrong, String cause) {
    try (Group group = new Group(Scheme.CENTRAL, 2, OPTIONS)) {
      group.start(0);

      Group.assertRefused(group.connect(group.guestUri().replace(right, wrong)), cause);
      Group.assertRefused(group.connect(group.memberUri(1).replace(right, wrong)), cause);
    }
  }

  @Test
  void membersWithDifferentListsAreToldBoth() {
    try (Group group = new Group(Scheme.CENTRAL, 3, OPTIONS)) {
      String shorter = Group.listOf(group.addresses().subList(0, 2));
      String longer = Group.listOf(group.addresses());
      group.start(0);

      Group.assertRefused(
          group.connect(group.memberUri(1).replace(longer, shorter)),
          "has the list %s, not %s".formatted(longer, shorter));
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void orderSpacingAndCaseMakeNoOtherList(@TempDir Path folder) throws Exception {
    Path secret = Files.writeString(folder.resolve("secret"), "\uFEFFhunter2\r\n");
    try (Group group = new Group(Scheme.CENTRAL, 2, OPTIONS)) {
      List<Address> list = group.addresses();
      group.start(0);
      MutexClient second =
          group.connect(
              "Central://%s , %s/?Self= %s&lease=2000ms&secret-file=%s"
                  .formatted(list.get(1), list.get(0), list.get(1), secret));

      Group.awaitView(second, 2);
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void oneMisconfiguredMemberOfThreeStopsOnlyItself() throws Exception {
    try (Group group = new Group(Scheme.RICART_AGRAWALA, 3, OPTIONS)) {
      MutexClient odd = group.connect(group.memberUri(0).replace("lease=2s", "lease=4s"));
      group.start(1);
      group.start(2);

      try (Hold hold = group.guest().mutex("lock").acquire(TIMEOUT)) {
        Group.assertRefused(odd, "has lease=2s, not 4s");
        assertThat(hold.isValid()).isTrue();
      }
      assertThat(Group.finding(group.member(1), "members"))
          .startsWith("2 of 3")
          .endsWith("start or reconnect " + group.addresses().get(0));
    }
  }

  @Test
  void aMinoritySaysWhomItMisses() {
    try (Group group = new Group(Scheme.CENTRAL, 3, OPTIONS)) {
      assertThatThrownBy(() -> group.start(0).mutex("lock").acquire(Duration.ofSeconds(1)))
          .isInstanceOf(MutexUnavailableException.class)
          .hasMessageContaining("fewer than 2 of its 3 members are in contact");
    }
  }

  @Test
  void aPortThatIsAboutToBeFreeIsWaitedFor() throws Exception {
    try (Group group = new Group(Scheme.CENTRAL, 1, OPTIONS);
        ServerSocket lingering = new ServerSocket()) {
      lingering.bind(Ports.loopback(group.addresses().get(0).port()));
      FutureTask<MutexClient> member = new FutureTask<>(() -> group.start(0));
      Thread starter = new Thread(member);
      starter.start();
      await()
          .atMost(TIMEOUT)
          .pollInterval(Duration.ofMillis(5))
          .until(() -> member.isDone() || starter.getState() == Thread.State.TIMED_WAITING);

      lingering.close();

      Group.awaitView(member.get(), 1);
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aPortInUseIsNamed() throws Exception {
    try (ServerSocket taken = new ServerSocket()) {
      taken.bind(Ports.loopback(0));
      String self = Ports.LOOPBACK + ":" + taken.getLocalPort();

      assertThatThrownBy(() -> MutexClient.connect("central://" + self + "?self=" + self))
          .isInstanceOf(MutexUnavailableException.class)
          .hasMessageContainingAll("Cannot listen on " + self, "in use");
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "a:1,b:2?self=c:3 | self=c:3 is not in the list a:1,b:2",
        "a:1,b:2?self=a | needs a port",
        "a:1,b | The host b needs a port",
        "a:1,A:1 | names a:1 twice",
        "a:1?listen=a:2 | listen needs self",
        "a:1/locks | has no path",
        "user:hunter2@a:1 | use secret= or secret-file=",
        "a:1?secret= | The secret is empty",
        "a:1?secret=hunter2&secret-file=x | both a secret and a secret-file",
        "a:1?secret-file=no-such-file | secret-file cannot be read",
        "a:1?slef=a:1 | valid options",
        "a:1?ca-file=no-such-file | ca-file cannot be read",
        "a:1?ca-file=pom.xml | must be PEM",
        "a:1?key-file=pom.xml | key-file needs cert-file",
        "a:1?tls=false&ca-file=pom.xml | tls=false, but ca-file asks for TLS",
        "a:1?tls=false&mutual-tls | tls=false, but mutual-tls asks for TLS",
        "a:1?self=a:1&tls | needs cert-file",
        "a:1?self=a:1&cert-file=pom.xml | needs ca-file"
      })
  void aBadUriNamesTheCause(String rest, String cause) {
    assertThatThrownBy(() -> PeerMutexBuilder.fromUri("central://" + rest))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter");
  }
}
