package io.dmutex.comparison.faults.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class HistoryTest {
  /** The file has one line of each kind that release 0.1.0 writes. */
  @Test
  void everyEventOfFormat1IsReadWithAllOfItsFields() throws IOException, URISyntaxException {
    Path file = Path.of(getClass().getResource("events-of-format-1.jsonl").toURI());

    assertThat(History.read(file))
        .map(JsonMapper.shared()::writeValueAsString)
        .containsExactlyElementsOf(Files.readAllLines(file));
  }
}
