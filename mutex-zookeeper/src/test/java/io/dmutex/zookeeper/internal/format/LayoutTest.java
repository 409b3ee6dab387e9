package io.dmutex.zookeeper.internal.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import org.apache.zookeeper.common.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LayoutTest {
  private final Layout layout = new Layout("/root");

  @Test
  void everyCharacterGivesOneLegalNodeThatReadsBack() {
    IntStream.concat(
            IntStream.range(0, Character.MIN_SURROGATE),
            IntStream.rangeClosed(Character.MAX_SURROGATE + 1, 0x10100))
        .mapToObj(Character::toString)
        .forEach(this::assertReadsBack);
  }

  @Test
  void soDoesEveryMixOfAwkwardOnes() {
    Random random = new Random(1);
    int[] awkward = "./%+2EeF \0é\uD83D\uDD12".codePoints().toArray();
    for (int i = 0; i < 5_000; i++) {
      int[] name =
          random.ints(1 + random.nextInt(5), 0, awkward.length).map(at -> awkward[at]).toArray();
      assertReadsBack(new String(name, 0, name.length));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"100%", "%41", "%2f", "%FF"})
  void aChildThatNoNameMapsToIsNoLock(String child) {
    assertThat(Layout.nameOf(child)).isEmpty();
  }

  private void assertReadsBack(String name) {
    String path = layout.pathOf(name);
    PathUtils.validatePath(path);
    assertThat(Layout.parentOf(path)).isEqualTo("/root");
    assertThat(Layout.nameOf(Layout.lastPartOf(path))).contains(name);
  }
}
