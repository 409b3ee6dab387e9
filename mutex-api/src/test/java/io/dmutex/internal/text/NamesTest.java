package io.dmutex.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class NamesTest {
  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.of("a", "é", "打", "🔒", "\ud83d", "\udd12", "\0", "\uffff")
        .list()
        .ofMaxSize(5)
        .map(parts -> String.join("", parts));
  }

  @Property(seed = "1", tries = 2_000)
  void aNameIsWhatEncodesTo512BytesOrFewer(
      @ForAll("texts") String text, @ForAll @IntRange(min = 500, max = 513) int padding) {
    String name = "x".repeat(padding) + text;
    boolean fits = UTF_8.newEncoder().canEncode(name) && name.getBytes(UTF_8).length <= 512;
    assertThat(catchThrowable(() -> Names.checkName(name)) == null).isEqualTo(fits);
  }

  @Test
  void aRefusalNamesItsCause() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Names.checkName(null))
        .withMessageContaining("null");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Names.checkName(""))
        .withMessageContaining("empty");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Names.checkName("ab\ud83d"))
        .withMessageContaining("unpaired surrogate at index 2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Names.checkName("打".repeat(171)))
        .withMessageContaining("at most 512 bytes");
    assertThatIllegalArgumentException().isThrownBy(() -> Names.inLockOrder(List.of()));
  }

  /** Java's own order would put the last two the other way round. */
  @Property(seed = "2", tries = 20)
  void severalNamesAreTakenInByteOrderHoweverTheyAreGiven(@ForAll Random random) {
    List<String> ordered = List.of("A", "a", "a/", "b", "é", "\uffff", "🔒");
    List<String> given = new ArrayList<>(ordered);
    given.addAll(ordered);
    Collections.shuffle(given, random);
    assertThat(Names.inLockOrder(given)).isEqualTo(ordered);
  }

  @Test
  void aShownNameCannotForgeALineOrSteerATerminal() {
    assertThat(Names.quote("打🔒\n\u001b[2J\u202e\"\\"))
        .isEqualTo("\"打🔒\\u000a\\u001b[2J\\u202e\\\"\\\\\"");
    assertThat(Names.describe(List.of("a", "b", "c", "d", "e", "f", "g")))
        .isEqualTo("locks \"a\", \"b\", \"c\", \"d\", \"e\" and 2 more");
  }
}
