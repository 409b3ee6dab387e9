package io.dmutex.comparison.faults.check;

import static io.dmutex.comparison.faults.check.Script.LOCK;
import static io.dmutex.comparison.faults.check.Script.micros;
import static io.dmutex.comparison.faults.check.Violation.Kind.FALLING_TOKEN;
import static io.dmutex.comparison.faults.check.Violation.Kind.MINIMUM_CUT_SHORT;
import static io.dmutex.comparison.faults.check.Violation.Kind.NOT_TOLD;
import static io.dmutex.comparison.faults.check.Violation.Kind.OVERLAP;
import static io.dmutex.comparison.faults.check.Violation.Kind.TOO_MANY_PERMITS;
import static io.dmutex.comparison.faults.check.Violation.Kind.TORN_READ;
import static io.dmutex.comparison.faults.history.Form.EXCLUSIVE;
import static io.dmutex.comparison.faults.history.Form.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The safety rules for shared holds, permits and minimum holds. */
class FormsTest {
  private static final Form ONE_OF_TWO = new Form(2, 0);
  private static final Form ONE_OF_THREE = new Form(3, 0);
  private static final Form KEPT = new Form(1, micros(2000));

  private final Script script = new Script();

  @Test
  void readersShareWithEachOtherInAnyOrderOfTokensButNotWithAWriter() {
    script.in(SHARED).granted("A", 100, 6, 975).granted("B", 200, 5, 300).granted("C", 250, 5, 300);
    assertThat(script.findings()).isEmpty();
    assertThat(script.in(EXCLUSIVE).granted("D", 974, 7, 1800).findings()).containsExactly(OVERLAP);
  }

  @Test
  void aReaderMayNotEnterBesideAWriter() {
    script.granted("A", 100, 5, 975).in(SHARED).granted("B", 200, 6, 975);
    assertThat(script.findings()).containsExactly(OVERLAP);
  }

  @Test
  void aWritersTokenIsAboveEveryEarlierReaders() {
    script.in(SHARED).granted("A", 100, 7, 200).granted("B", 110, 5, 200);
    assertThat(script.in(EXCLUSIVE).granted("C", 300, 6, 400).findings())
        .containsExactly(FALLING_TOKEN);
  }

  @Test
  void theSmallestCountAmongTheHoldersDecides() {
    script.in(ONE_OF_TWO).granted("A", 100, 1, 500).in(ONE_OF_THREE).granted("B", 200, 2, 975);
    assertThat(script.granted("C", 500, 3, 975).granted("D", 600, 4, 975).findings()).isEmpty();
    assertThat(script.valid("A", 400, 501).findings()).containsExactly(TOO_MANY_PERMITS);
  }

  @Test
  void permitsAreOrderedOnlyIfOneWasAskedForAfterTheOthersGrant() {
    script.in(ONE_OF_THREE).granted("A", 100, 5, 975).grantedAfterWait("B", 50, 110, 4, 975);
    assertThat(script.findings()).isEmpty();
    assertThat(script.granted("C", 200, 3, 975).findings()).containsExactly(FALLING_TOKEN);
  }

  @Test
  void aLostPermitIsToldBeforeItsRoomIsTaken() {
    script.in(ONE_OF_TWO).granted("A", 100, 1, 975).lost("A", 1200).granted("B", 1000, 2, 1900);
    assertThat(script.findings()).isEmpty();
    assertThat(script.granted("C", 1100, 3, 1900).findings()).containsExactly(NOT_TOLD);
  }

  @Test
  void aReaderSeesOneValueOrIsRefused() {
    script.in(SHARED).granted("A", 100, 5, 975);
    script.add(new Event.SharedRead(micros(110), LOCK, "A", 5, 1, true));
    script.add(new Event.SharedRead(micros(2000), LOCK, "A", 5, 2, false));
    assertThat(script.findings()).isEmpty();
    script.add(new Event.SharedRead(micros(2001), LOCK, "A", 5, 2, true));
    assertThat(script.findings()).containsExactly(TORN_READ);
  }

  @ParameterizedTest
  @CsvSource({"2480, true", "2500, false"})
  void aMinimumCountsFromNoEarlierThanTheReleaseBeforeIt(long next, boolean cutShort) {
    script.granted("A", 100, 1, 975).released("A", 500);
    script.in(KEPT).grantedAfterWait("B", 200, 600, 2, 1400).released("B", 610);
    assertThat(script.in(EXCLUSIVE).granted("C", next, 3, 3000).findings())
        .isEqualTo(cutShort ? List.of(MINIMUM_CUT_SHORT) : List.of());
  }

  @ParameterizedTest
  @CsvSource({"200, true", "400, false", "1400, false", "1600, true"})
  void onlyALossOfDataInItsTimeExcusesAShortMinimum(long loss, boolean cutShort) {
    script.add(new Event.Settled(micros(300))).add(new Event.MayForget(micros(loss)));
    script.in(KEPT).granted("A", 500, 1, 1375).in(EXCLUSIVE).granted("B", 1500, 2, 2000);
    assertThat(script.findings()).isEqualTo(cutShort ? List.of(MINIMUM_CUT_SHORT) : List.of());
  }

  @Test
  void aLossOfDataExcusesNoOverlap() {
    script.add(new Event.MayForget(micros(50))).in(SHARED).granted("A", 100, 1, 975);
    assertThat(script.in(EXCLUSIVE).granted("B", 200, 2, 975).findings()).containsExactly(OVERLAP);
  }
}
