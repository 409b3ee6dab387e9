package io.dmutex;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;

class MutexOptionsTest {
  private static final MutexOptions PLAIN = MutexOptions.defaults();

  @Test
  void eachSettingKeepsTheOthersInAnyOrder() {
    MutexOptions options =
        PLAIN
            .withLabel("job\n")
            .withMaxHold(ofSeconds(2))
            .withMinHold(ofSeconds(1))
            .withInterruptOnLoss(true);
    MutexOptions reversed =
        PLAIN
            .withInterruptOnLoss(true)
            .withMinHold(ofSeconds(1))
            .withMaxHold(ofSeconds(2))
            .withLabel("job\n");
    assertThat(options)
        .isEqualTo(reversed)
        .hasSameHashCodeAs(reversed)
        .hasToString(
            "MutexOptions[label=\"job\\u000a\", maxHold=PT2S, minHold=PT1S, interruptOnLoss=true]");
    assertThat(
            List.of(
                PLAIN.withLabel("job"),
                PLAIN.withMaxHold(ofSeconds(1)),
                PLAIN.withMinHold(ofSeconds(1)),
                PLAIN.withInterruptOnLoss(true)))
        .doesNotContain(PLAIN);
  }

  @Test
  void badValuesAreRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> PLAIN.withMaxHold(ZERO));
    assertThatIllegalArgumentException().isThrownBy(() -> PLAIN.withMinHold(ofSeconds(-1)));
    assertThatIllegalArgumentException().isThrownBy(() -> PLAIN.withLabel("é".repeat(129)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PLAIN.withMinHold(ofSeconds(2)).withMaxHold(ofSeconds(1)))
        .withMessage("minHold (PT2S) must not be longer than maxHold (PT1S)");
  }

  @Test
  void theLongestMaximumDoesNotOverflow() throws Exception {
    MutexOptions endless = PLAIN.withMaxHold(ChronoUnit.FOREVER.getDuration());
    try (MutexClient client = MutexClient.connect("memory://options");
        Hold hold = client.mutex("a", endless).acquire()) {
      assertThat(hold.isValid()).isTrue();
    }
  }
}
