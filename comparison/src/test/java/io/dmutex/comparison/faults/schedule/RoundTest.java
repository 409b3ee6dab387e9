package io.dmutex.comparison.faults.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.comparison.faults.worker.HoldKind;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RoundTest {
  private static final List<Fault> KINDS = WorkerFaults.all();
  private static final Set<HoldKind> HOLDS = Set.of(HoldKind.values());

  @Test
  void theSeedDecidesTheSchedule() {
    assertThat(Round.schedule(KINDS, HOLDS, 100, 7))
        .isEqualTo(Round.schedule(KINDS, HOLDS, 100, 7))
        .isNotEqualTo(Round.schedule(KINDS, HOLDS, 100, 8));
  }

  @Test
  void dealsAsManyAsAskedAndEveryKindBeforeAnyAgain() {
    for (long seed = 0; seed < 50; seed++) {
      List<Fault> dealt =
          Round.schedule(KINDS, HOLDS, 100, seed).stream()
              .flatMap(round -> round.faults().stream())
              .toList();
      assertThat(dealt).as("seed %d", seed).hasSize(100);
      assertThat(dealt.subList(0, KINDS.size()))
          .as("seed %d", seed)
          .containsExactlyInAnyOrderElementsOf(KINDS);
    }
  }

  @Test
  void faultsComeTogetherOnlyOnDifferentVictims() {
    assertThat(Round.schedule(KINDS, HOLDS, 1000, 1))
        .filteredOn(round -> round.faults().size() > 1)
        .isNotEmpty()
        .allSatisfy(
            round -> {
              assertThat(round.faults())
                  .extracting(Fault::aim)
                  .doesNotHaveDuplicates()
                  .doesNotContain(Fault.Aim.ALL);
              assertThat(round.faults())
                  .extracting(Fault::effect)
                  .doesNotContain(Fault.Effect.HARMLESS);
            });
  }
}
