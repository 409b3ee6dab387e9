package io.dmutex.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.MutexClient;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.server.RedisServer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Set;
import org.junit.jupiter.api.parallel.Isolated;

/** Isolated, since it watches all of the JVM's threads and its whole log. */
@Isolated
class CloseTest extends ClientTestBase {
  private final RedisServer server = closing(RedisServer.start());

  @OnBothDrivers
  void closingAtAnyMomentLeavesNoThreadAndLogsNothing(String driver) throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    PrintStream standardError = System.err;
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      for (int i = 0; i < 40; i++) {
        try (MutexClient client = MutexClient.connect(Uris.with(server.uri(), driver))) {
          if (i % 10 == 9) {
            client.mutex("a").acquire(PATIENCE).close();
          } else {
            Thread.sleep(i % 10);
          }
        }
      }
    } finally {
      System.setErr(standardError);
    }

    assertThat(log.toString(UTF_8)).doesNotContain("WARN", "ERROR", "Exception");
    await()
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(t -> t.getName().startsWith("dmutex-") && !before.contains(t)));
  }
}
