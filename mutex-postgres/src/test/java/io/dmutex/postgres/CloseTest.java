package io.dmutex.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.MutexClient;
import io.dmutex.testkit.proxy.FaultProxy;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Isolated, since it watches all of the JVM's threads and its whole log. */
@Isolated
class CloseTest extends PostgresTestBase {
  @Test
  void closingAtAnyMomentLeavesNoThreadOrConnectionAndLogsNothing() throws Exception {
    FaultProxy silent = closing(server.newProxy());
    silent.stall();
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    PrintStream standardError = System.err;
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      for (int i = 0; i < 20; i++) {
        try (MutexClient client = client()) {
          if (i % 5 == 0) {
            client.mutex("a").acquire(PATIENCE).close();
          }
          Thread.sleep(3L * i);
        }
      }
      MutexClient stuck = client(silent, "lease=1h", "socketTimeout=0", "sslmode=disable");
      await().until(() -> silent.traffic().bytesToServer() > 0);
      stuck.close();
    } finally {
      System.setErr(standardError);
    }

    assertThat(log.toString(UTF_8)).doesNotContain("WARN", "ERROR", "Exception");
    await().until(() -> threadsSince(before).isEmpty() && connections() == 0);
  }

  private static List<Thread> threadsSince(Set<Thread> before) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("dmutex-") && !before.contains(thread))
        .toList();
  }
}
