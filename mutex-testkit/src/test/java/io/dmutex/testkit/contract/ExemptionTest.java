package io.dmutex.testkit.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExemptionTest {
  @Test
  void theManualListsTheSameExceptionsAsTheSuite() throws IOException {
    List<List<String>> rows =
        Files.readAllLines(Path.of("../docs/guarantees.md")).stream()
            .dropWhile(line -> !line.equals("## Exceptions"))
            .dropWhile(line -> !line.startsWith("|"))
            .takeWhile(line -> line.startsWith("|"))
            .skip(2)
            .map(line -> List.of(line.split("\\s*\\|\\s*")))
            .toList();

    assertThat(rows).hasSameSizeAs(Exemption.values());
    for (Exemption exemption : Exemption.values()) {
      List<String> cells =
          rows.stream()
              .filter(row -> row.get(1).contains(wordFor(exemption)))
              .findFirst()
              .orElseThrow(() -> new AssertionError("No row for " + exemption));
      assertThat(cells.get(2))
          .as("the promises that give for %s", exemption)
          .isEqualTo(exemption.promises().stream().map(String::valueOf).collect(joining(", ")));
    }
  }

  private static String wordFor(Exemption exemption) {
    return switch (exemption) {
      case BROKEN_FROM_OUTSIDE -> "breakHold";
      case REDIS_PRIMARY_LOSES_KEY -> "Redis primary";
      case REDLOCK -> "Redlock";
      case TOKEN_RING -> "Token ring";
      case NATIVE_GROUP -> "native group";
      case SUSPENSION_OR_CLOCK_JUMP -> "suspended";
    };
  }
}
