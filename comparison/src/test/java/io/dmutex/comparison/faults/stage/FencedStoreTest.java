package io.dmutex.comparison.faults.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.comparison.faults.history.History;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FencedStoreTest {
  @Test
  void readersFenceOutEarlierWritersButNotEachOther(@TempDir Path folder) throws IOException {
    try (History history = new History(folder, "store", 0, Duration.ofSeconds(1))) {
      FencedStore store = new FencedStore(history);
      assertThat(store.write("a", 1, 7)).isTrue();
      assertThat(store.readShared("a", "later", 3)).hasValue(7);
      assertThat(store.readShared("a", "earlier", 2)).hasValue(7);
      assertThat(store.write("a", 1, 8)).isFalse();

      assertThat(store.read("a", 4)).hasValue(7);
      assertThat(store.readShared("a", "later", 3)).isEmpty();
    }
  }
}
