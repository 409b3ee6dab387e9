package io.dmutex.comparison.faults.check;

import static io.dmutex.comparison.faults.check.Script.LOCK;
import static io.dmutex.comparison.faults.check.Script.micros;
import static io.dmutex.comparison.faults.check.Violation.Kind.ERROR;
import static io.dmutex.comparison.faults.check.Violation.Kind.FALLING_TOKEN;
import static io.dmutex.comparison.faults.check.Violation.Kind.LOST_UPDATE;
import static io.dmutex.comparison.faults.check.Violation.Kind.NOT_TOLD;
import static io.dmutex.comparison.faults.check.Violation.Kind.OVERLAP;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.comparison.faults.history.Event;
import org.junit.jupiter.api.Test;

class SafetyTest {
  /** A holds from 100 and promises 975. */
  private final Script script = new Script().granted("A", 100, 5, 975);

  @Test
  void aReleaseEndsAHoldBeforeItsPromiseDoes() {
    assertThat(script.released("A", 200).granted("B", 201, 6, 1000).findings()).isEmpty();
  }

  @Test
  void soDoesAKill() {
    script.add(new Event.Killed(micros(200), "A"));
    assertThat(script.granted("B", 201, 6, 1000).findings()).isEmpty();
  }

  @Test
  void oneMillisecondOfOverlapIsAViolation() {
    assertThat(script.released("A", 200).granted("B", 199, 6, 1000).findings())
        .containsExactly(OVERLAP);
  }

  @Test
  void aFrozenHolderKeepsWhatItWasPromised() {
    script.frozen("A", 150, 2000).lost("A", 2001);
    assertThat(script.granted("B", 900, 6, 1700).findings()).containsExactly(OVERLAP);
  }

  @Test
  void aFrozenHolderMayBeToldWhenItWakes() {
    script.frozen("A", 150, 2000).lost("A", 2001);
    assertThat(script.granted("B", 1100, 6, 1900).findings()).isEmpty();
  }

  @Test
  void butNotLongAfter() {
    script.frozen("A", 150, 2000).lost("A", 3000);
    assertThat(script.granted("B", 1100, 6, 1900).findings()).containsExactly(NOT_TOLD);
  }

  @Test
  void aRunningHolderMustBeToldFirst() {
    script.frozen("C", 150, 2000).lost("A", 1101);
    assertThat(script.granted("B", 1100, 6, 1900).findings()).containsExactly(NOT_TOLD);
  }

  @Test
  void aFaultThatWithholdsTheLockExcusesNothing() {
    script.withheld(150, 1000).granted("B", 210, 4, 1000).lost("A", 400);
    assertThat(script.findings()).containsExactly(OVERLAP, NOT_TOLD, FALLING_TOKEN);
  }

  @Test
  void aWriteThatAddsNothingIsALostUpdate() {
    script.add(new Event.Wrote(micros(300), LOCK, 6, 1, true));
    script.add(new Event.Wrote(micros(301), LOCK, 5, 1, true));
    assertThat(script.findings()).containsExactly(LOST_UPDATE);
  }

  @Test
  void aRefusedWriteLosesNothing() {
    script.add(new Event.Wrote(micros(300), LOCK, 6, 1, true));
    script.add(new Event.Wrote(micros(301), LOCK, 5, 1, false));
    assertThat(script.findings()).isEmpty();
  }

  @Test
  void aWaiterThatAskedFirstStillNeedsALargerToken() {
    script.released("A", 200).grantedAfterWait("B", 50, 210, 4, 1000);
    assertThat(script.findings()).containsExactly(FALLING_TOKEN);
  }

  @Test
  void aGrantThatExpiredOnItsWayMayArriveOutOfOrder() {
    assertThat(script.grantedAfterWait("B", 50, 210, 4, 0).findings()).isEmpty();
  }

  @Test
  void butMayNotRepeatAToken() {
    assertThat(script.grantedAfterWait("B", 50, 210, 5, 0).findings())
        .containsExactly(FALLING_TOKEN);
  }

  @Test
  void aHistoryThatIsEmptyOrCutShortDoesNotPass() {
    assertThat(new Script().findings()).containsExactly(ERROR);
    assertThat(script.cutShort().violations(ERROR)).hasSize(1);
  }
}
