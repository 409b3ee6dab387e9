package io.dmutex.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.util.Throwables.getStackTrace;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.internal.MutexClients;
import io.dmutex.spi.Finding;
import io.dmutex.spi.Finding.Verdict;
import io.dmutex.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Passwords and ACL users. The rules are the ones that the manual gives. */
class AccessTest extends ClientTestBase {
  private static final String PASSWORD = "s3cret /?&@%:+ü";

  @OnBothDrivers
  void aPasswordWorksFromTheUriOrAFile(String driver, @TempDir Path folder) throws Exception {
    RedisServer server = closing(RedisServer.builder().password(PASSWORD).start());
    Path file = Files.writeString(folder.resolve("password"), PASSWORD + "\r\n");

    connect(server.uri(), driver).mutex("a").acquire(PATIENCE);
    MutexClient other =
        connect("redis://" + server.address(), driver, "password-file=" + file, "timeout=30s");
    assertThat(other.mutex("a").tryAcquire()).isEmpty();
  }

  @OnBothDrivers
  void aNewConnectionReadsThePasswordFileAgain(String driver, @TempDir Path folder)
      throws Exception {
    RedisServer server = serverWith("+@all ~* &*");
    Path file = Files.writeString(folder.resolve("password"), PASSWORD);
    MutexClient client =
        connect("redis://locks@" + server.address(), driver, "password-file=" + file, "lease=1h");
    Hold hold = client.mutex("a").acquire(PATIENCE);

    server.command("ACL", "SETUSER", "locks", ">next");
    Files.writeString(file, "next");
    server.command("ACL", "SETUSER", "locks", "resetpass", ">next");
    server.command("CLIENT", "KILL", "USER", "locks");

    hold.close();
    assertThat(client.mutex("a").acquire(PATIENCE).isValid()).isTrue();
  }

  @OnBothDrivers
  void aWrongOrMissingPasswordFailsEvenAnEndlessWait(String driver) {
    RedisServer server = closing(RedisServer.builder().password(PASSWORD).start());

    for (String login : List.of(":s3cret-too@", "nobody:s3cret@", "")) {
      MutexClient client = connect("redis://" + login + server.address(), driver);
      assertThatThrownBy(() -> client.mutex("a").acquire())
          .isInstanceOf(MutexUnavailableException.class)
          .hasMessageContaining("authentication failed")
          .satisfies(thrown -> assertThat(getStackTrace(thrown)).doesNotContain("s3cret"));
    }
  }

  @OnBothDrivers
  void theLeastAclIsEnoughWithChannelsDenied(String driver) throws Exception {
    RedisServer server = serverWith(leastRules());
    MutexClient client = connect(server.uri(), driver, "lease=1h", "timeout=30s");

    assertHandsOver(client, connect(server.uri(), driver, "lease=1h"), "b");
    for (Form form : Form.values()) {
      Hold kept = form.ofAnHour(client, "c").acquire(PATIENCE);
      kept.close();
      assertThat(client.admin().holders("c")).hasSize(1);
      assertThat(client.admin().breakHold("c", kept.id())).isTrue();
    }
    // Only its heartbeat can tell a holder that it has been broken.
    handOverAndBreak(client, connect(server.uri(), driver, "lease=4s"));
    assertThat(MutexClients.check(client))
        .filteredOn(finding -> finding.verdict() != Verdict.OK)
        .allMatch(finding -> finding.verdict() == Verdict.WARNING)
        .extracting(Finding::topic)
        .containsExactlyInAnyOrder("version", "failover", "channels", "listing");
  }

  @OnBothDrivers
  void theRecommendedAclAllowsEverything(String driver) throws Exception {
    RedisServer server = serverWith(leastRules() + " " + documented().get(1));
    MutexClient client = connect(server.uri(), driver, "lease=1h", "timeout=30s");

    handOverAndBreak(client, connect(server.uri(), driver, "lease=1h"));
    assertThat(client.admin().list("", 10)).extracting(MutexInfo::name).containsExactly("a");
    assertThat(MutexClients.check(client)).isNotEmpty().allMatch(f -> f.verdict() == Verdict.OK);
  }

  @Test
  void everyCommandInTheLeastAclIsNeededAndTheCheckSaysSo() throws IOException {
    RedisServer server = serverWith(leastRules());
    // Without the three that are left out, not even the check's own script runs.
    List<String> commands =
        Stream.of(leastRules().split(" ", -1))
            .filter(rule -> rule.startsWith("+") && !rule.matches("\\+(eval.*|time)"))
            .toList();
    MutexClient client = connect(server.uri(), "timeout=30s");

    assertThat(commands).hasSizeGreaterThan(10);
    for (String command : commands) {
      server.command("ACL", "SETUSER", "locks", command.replace('+', '-'));
      assertThat(MutexClients.check(client))
          .as(command)
          .anyMatch(f -> f.verdict() == Verdict.FAILURE);
      server.command("ACL", "SETUSER", "locks", command);
    }
  }

  @Test
  void aKeyThatTheAclDeniesSparesTheRestOfItsBatch() throws Exception {
    RedisServer server = serverWith("+@all ~dmutex:ours-* ~dmutex:?token ~dmutex:?state");
    MutexClient client = connect(server.uri());
    List<CompletableFuture<Hold>> attempts =
        Stream.of("ours-1", "theirs", "ours-2")
            .map(name -> client.mutex(name).acquireAsync(PATIENCE))
            .toList();

    assertThat(get(attempts.get(0)).isValid()).isTrue();
    assertThatThrownBy(() -> get(attempts.get(1))).hasMessageContaining("NOPERM");
    assertThat(get(attempts.get(2)).isValid()).isTrue();
  }

  private static void handOverAndBreak(MutexClient client, MutexClient other) throws Exception {
    Hold first = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(other, "a");
    CompletableFuture<Hold> third = queue(client, "a");
    first.close();
    assertThat(client.admin().breakHold("a", get(second).id())).isTrue();
    assertThat(get(third).fencingToken()).isGreaterThan(get(second).fencingToken());
  }

  private RedisServer serverWith(String rules) {
    return closing(RedisServer.builder().user("locks", PASSWORD, rules).start());
  }

  private static String leastRules() throws IOException {
    return documented().get(0).replaceFirst("on >\\S+ ", "");
  }

  private static List<String> documented() throws IOException {
    String start = "ACL SETUSER locks ";
    return Files.readAllLines(Path.of("../docs/redis.md")).stream()
        .filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length()))
        .toList();
  }
}
