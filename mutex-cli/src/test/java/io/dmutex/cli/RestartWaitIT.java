package io.dmutex.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.testkit.server.TestServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A store that grants nothing for a while after a restart is neither busy nor unavailable. */
class RestartWaitIT extends CliTestBase {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final Duration WAIT = TIMEOUT.multipliedBy(3);

  @ParameterizedTest
  @EnumSource(names = {"REDIS", "ZOOKEEPER"})
  void aRunRidesItOutHoweverShortItsOwnWait(Backend backend) {
    try (TestServer server = backend.newServer()) {
      long start = System.nanoTime();
      server.restartEmpty();
      String uri = uri(server, WAIT);
      List<Invocation> runs =
          List.of(
              dmutex(uri, "run", "-n", "-E", "0", "a", "echo", "ran"),
              dmutex(uri, "run", "-w", "1ms", "b", "echo", "ran"),
              dmutex(uri, "run", "-w", TIMEOUT.toString(), "c", "echo", "ran"));

      await("a run to end", () -> runs.stream().anyMatch(run -> !run.process().isAlive()));
      long waited = System.nanoTime() - start;

      runs.forEach(run -> assertThat(run.endsQuietly(0)).isEqualTo("ran\n"));
      assertThat(waited).isGreaterThan(WAIT.toNanos());
    }
  }

  @Test
  void aLockThatIsHeldByThenIsBusy() throws Exception {
    try (TestServer server = ZooKeeperServer.start()) {
      server.restartEmpty();
      try (MutexClient client = MutexClient.connect(uri(server, WAIT))) {
        var first = client.mutex(name).acquireAsync(PATIENCE);
        Invocation run = run(uri(server, WAIT.plusSeconds(2)), "echo > ran", "-n");
        try (Hold held = first.get()) {
          assertThat(run.fails(75)).contains("busy");
          held.ensureValid();
        }
      }
    }
    assertThat(exists("ran")).isFalse();
  }

  @Test
  void aSignalEndsTheWait() throws Exception {
    try (ZooKeeperServer server = ZooKeeperServer.start()) {
      server.restartEmpty();
      List<String> empty = server.nodes();
      Invocation run = run(uri(server, Duration.ofHours(1)), "echo > ran", "-n");
      await("its first request", () -> server.nodes().size() > empty.size());
      Thread.sleep(1000); // Until it has heard of the wait.
      run.signal("TERM");
      run.endsQuietly(143);
    }
    assertThat(exists("ran")).isFalse();
  }

  private static String uri(TestServer server, Duration wait) {
    return server.uri() + "?timeout=" + TIMEOUT + "&restart-wait=" + wait;
  }
}
