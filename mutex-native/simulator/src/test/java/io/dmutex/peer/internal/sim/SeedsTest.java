package io.dmutex.peer.internal.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.peer.internal.algorithm.Scheme;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A quick share of {@code scripts/soak}. */
class SeedsTest {
  private static final int SEEDS = 200;

  @ParameterizedTest
  @EnumSource
  void staysSafeUnderFaultsAndThenRecovers(Scheme scheme) {
    long grants =
        LongStream.range(0, SEEDS).map(seed -> SeededRun.run(scheme, seed).grants()).sum();

    assertThat(grants).as("grants that were checked").isGreaterThan(20 * SEEDS);
  }

  @ParameterizedTest
  @EnumSource
  void aSeedReplaysExactly(Scheme scheme) {
    for (long seed = 0; seed < 10; seed++) {
      assertThat(SeededRun.run(scheme, seed))
          .isEqualTo(SeededRun.run(scheme, seed))
          .isNotEqualTo(SeededRun.run(scheme, seed + 1));
    }
  }

  @ParameterizedTest
  @EnumSource
  void someSeedBreaksAPromiseWithout(SafetyRule rule) throws Exception {
    assertThat(RuleRemoval.firstViolationWithout(rule)).isPresent();
  }
}
