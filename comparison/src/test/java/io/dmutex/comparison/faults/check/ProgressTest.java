package io.dmutex.comparison.faults.check;

import static io.dmutex.comparison.faults.check.Script.LOCK;
import static io.dmutex.comparison.faults.check.Script.micros;
import static io.dmutex.comparison.faults.check.Violation.Kind.LATE_ANSWER;
import static io.dmutex.comparison.faults.check.Violation.Kind.NEEDLESS_LOSS;
import static io.dmutex.comparison.faults.check.Violation.Kind.SLOW_RECOVERY;
import static io.dmutex.comparison.faults.check.Violation.Kind.SLOW_TAKEOVER;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProgressTest {
  private final Script script =
      new Script().add(new Event.Settled(micros(10))).granted("A", 2000, 1, 2875);

  @Test
  void timesATakeover() {
    Verdict verdict = orphaned().granted("B", 3000, 2, 3800).verdict();
    assertThat(verdict.violations()).isEmpty();
    assertThat(verdict.takeovers()).containsExactly(micros(900));
  }

  @Test
  void onlyAWriterTakesOverFromAReader() {
    Script readers = new Script().in(Form.SHARED).granted("A", 2000, 1, 2875);
    readers.add(new Event.Orphaned(micros(2100), "A")).granted("B", 2200, 2, 2300);
    assertThat(readers.findings()).containsExactly(SLOW_TAKEOVER);
    assertThat(readers.in(Form.EXCLUSIVE).granted("C", 3000, 3, 3800).verdict().takeovers())
        .containsExactly(micros(900));
  }

  @Test
  void aPermitIsTakenOverOnceAllAreOutWithoutIt() {
    Script permits = new Script().in(new Form(2, 0)).granted("A", 2000, 1, 2875);
    permits.add(new Event.Orphaned(micros(2100), "A")).granted("B", 2200, 2, 2300);
    permits.granted("C", 2900, 3, 3800).granted("D", 3000, 4, 3800);
    assertThat(permits.verdict().takeovers()).containsExactly(micros(900));
  }

  @Test
  void theHoldersOwnFreezeDoesNotExtendTheLimit() {
    assertThat(orphaned().frozen("A", 2100, 6000).granted("B", 5200, 2, 6000).findings())
        .containsExactly(SLOW_TAKEOVER);
  }

  @Test
  void aStalledMachineDoes() {
    assertThat(orphaned().paused("B", 3000, 3200).granted("B", 5200, 2, 6000).findings()).isEmpty();
  }

  @Test
  void aStallThatManyNoticeCountsOnce() {
    orphaned().paused("B", 3000, 3200).paused("C", 3000, 3200).paused("runner", 3100, 3200);
    assertThat(script.granted("B", 5400, 2, 6000).findings()).containsExactly(SLOW_TAKEOVER);
  }

  @ParameterizedTest
  @CsvSource({
    "1000, 2200, 3600", // A restart: its wait counts.
    "1500, 2200, 4100", // A promotion.
    "0, 2200, 2700", // A break: the holder's release counts.
    "0, 9000, 3375" // The same, and the holder runs out at 2875.
  })
  void aWithheldLockIsDueWithinHalfALease(long duration, long released, long limit) {
    for (long granted : List.of(limit, limit + 1)) {
      Script withheld = new Script().granted("A", 2000, 1, 2875).withheld(2100, duration);
      assertThat(withheld.released("A", released).granted("B", granted, 2, 9000).findings())
          .isEqualTo(granted == limit ? List.of() : List.of(SLOW_TAKEOVER));
    }
  }

  @Test
  void aLockThatIsWithheldForEverIsLate() {
    assertThat(script.withheld(2100, 1000).findings()).containsExactly(SLOW_TAKEOVER);
  }

  @Test
  void recoveryLastsUntilTheLastContenderIsServed() {
    healed("B/0", "C/0").granted("B", 3100, 2, 3200).granted("C", 3700, 3, 3800);
    assertThat(script.verdict().recoveries()).containsExactly(micros(700));
  }

  @Test
  void aGrantFromBeforeTheFaultIsNoRecovery() {
    assertThat(healed("A/0", "B/0").granted("B", 3100, 2, 3200).findings())
        .containsExactly(SLOW_RECOVERY);
  }

  @Test
  void aHarmlessFaultExplainsNoLoss() {
    script.add(new Event.Struck(micros(2100), "reset", "A", true));
    assertThat(script.lost("A", 2875).findings()).containsExactly(NEEDLESS_LOSS);
  }

  @Test
  void aHarmfulOneDoes() {
    script.add(new Event.Struck(micros(2100), "cut", "A", false));
    assertThat(script.lost("A", 2875).findings()).isEmpty();
  }

  @Test
  void butNotOnceItHasBeenOverForALease() {
    script
        .add(new Event.Struck(micros(100), "cut", "A", false))
        .add(new Event.Settled(micros(1800)));
    assertThat(script.lost("A", 2875).findings()).containsExactly(NEEDLESS_LOSS);
  }

  @Test
  void aCallIsLateUnlessItsOwnProcessWasStopped() {
    Event.Ask ask = new Event.Ask("A", 1, LOCK, micros(3000), micros(100), Form.EXCLUSIVE);
    script.add(new Event.Denied(micros(4000), ask, "busy")).frozen("B", 3000, 4000);
    assertThat(script.findings()).containsExactly(LATE_ANSWER);
    assertThat(script.frozen("A", 3000, 3900).findings()).isEmpty();
  }

  private Script orphaned() {
    return script.add(new Event.Orphaned(micros(2100), "A"));
  }

  private Script healed(String... contenders) {
    return script.add(new Event.Healed(micros(3000), List.of(contenders)));
  }
}
