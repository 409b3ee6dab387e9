package io.dmutex.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Twenty JVMs that start at once would starve the other tests' short leases. */
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class RaceIT extends CliTestBase {
  private static final int RUNS = 20;

  @ParameterizedTest
  @EnumSource
  void twentyRacingRunsLoseNoUpdate(Backend backend) throws Exception {
    Files.writeString(folder.resolve("count"), "0\n");
    String update =
        "read n < count; sleep 0.03; echo $((n + 1)) > count; echo $DMUTEX_TOKEN >> tokens";
    // The starts could starve this test's leases too. A native group has one lease for all.
    String uri = backend == Backend.NATIVE ? backend.uri() : backend.uri(Duration.ofSeconds(30));
    List<Invocation> runs;
    // All are at the gate before any goes, or their slow starts would keep them apart.
    try (MutexClient client = MutexClient.connect(uri);
        Hold gate = client.mutex(name).acquire(PATIENCE)) {
      runs = Stream.generate(() -> run(uri, update)).limit(RUNS).toList();
      awaitWaiters(backend, RUNS);
      gate.ensureValid();
    }

    runs.forEach(run -> assertThat(run.endsQuietly(0)).isEmpty());
    assertThat(read("count")).isEqualTo(RUNS + "\n");
    assertThat(read("tokens").lines().map(Long::valueOf).toList())
        .hasSize(RUNS)
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(inspect(backend)).isEmpty();
  }
}
