package io.dmutex.comparison.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.comparison.faults.check.Violation;
import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.run.Sabotage;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class FaultsCommandTest {
  @TempDir Path folder;

  @Test
  void aViolationIsNamedAndFailsTheCommand() throws IOException {
    History history = new History(folder, "redis", 1, Duration.ofSeconds(1));
    try (history) {
      history.add(
          new Event.Granted(
              2, new Event.Ask("w1.1", 0, "orders", 1, 10, Form.EXCLUSIVE), "hold", 1));
      history.add(new Event.Struck(3, "kill the holder", "w1.1", false));
      history.add(new Event.Audited(4_000_000, List.of("the key dmutex:orders")));
    }

    Invocation check = Invocation.of("--check", history.file().toString());

    assertThat(check.output())
        .contains("redis: left behind at 4.000 s: the key dmutex:orders")
        .endsWith("1 faults, 1 violations");
    assertThat(check.exitCode()).isOne();
  }

  /** The release excused this overlap, since the history says that a key was lost. */
  @Test
  void checksAHistoryOfFormat1ByTodaysRules() throws IOException, URISyntaxException {
    Path file = Path.of(getClass().getResource("format-1.jsonl").toURI());

    assertThat(History.read(file)).hasSameSizeAs(Files.readAllLines(file));
    assertThat(Invocation.of("--check", file.toString()).output())
        .contains("one-primary: overlap at 10.978 s", "one-primary: not told at 10.978 s")
        .endsWith("1 faults, 2 violations");
  }

  @Test
  void refusesAHistoryOfALaterFormat() throws IOException {
    String line =
        JsonMapper.shared().writeValueAsString(new Event.Started(0, 4, "redis", 0, 1, ""));
    Path file = Files.writeString(folder.resolve("history.jsonl"), line);

    assertThat(Invocation.of("--check", file.toString()).output())
        .endsWith("is not a history of format 1 to 3");
  }

  @Test
  void refusesAFileThatIsNoHistory() throws IOException {
    Path file = Files.writeString(folder.resolve("notes.txt"), "hello\n");

    assertThat(Invocation.of("--check", file.toString()))
        .returns(2, Invocation::exitCode)
        .satisfies(check -> assertThat(check.output()).contains("notes.txt is not a history"));
  }

  @ParameterizedTest
  @CsvSource({
    "--backend etcd, redis-cluster",
    "--faults 0, at least 1",
    "--holds read, PERMIT",
    "--parallel 0, at least 1",
    "--lease 4, unit",
    "--lease 1h, from 500ms to 20s",
    "--quick --faults 3, mutually exclusive",
    "--check no-such-file, no-such-file"
  })
  void badUsageNamesItsCause(String arguments, String cause) {
    Invocation run = Invocation.of(arguments.split(" ", -1));

    assertThat(run.output().lines().findFirst().orElseThrow())
        .contains(cause)
        .doesNotContain("Exception");
    assertThat(run.exitCode()).isEqualTo(2);
  }

  @Test
  void thereIsABrokenLockForEachKindOfViolation() {
    assertThat(Sabotage.ALL).extracting(Sabotage::expected).contains(Violation.Kind.values());
  }
}
