package io.dmutex.contract;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.contract.internal.cases.Topics;
import io.dmutex.contract.internal.run.Run;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HarnessTest {
  @ParameterizedTest
  @CsvSource({
    "tokensRiseAcrossARestart$, NO_STORAGE",
    "tokensRiseAcrossARestartWithoutData, NO_SERVERS",
    "theServersKeepNoName, NO_STORAGE",
    "aRenewalConfirmedAfterTheLease, NO_NETWORK"
  })
  void whatAHarnessLeavesOutFailsTheCaseThatNeedsIt(String name, String exemption) {
    try (Run run = Run.start(Topics.select(name), () -> Site.inProcess("memory://bare"))) {
      assertThatThrownBy(() -> run.await(run.cases().get(0)))
          .isInstanceOf(AssertionError.class)
          .hasMessageContaining("declare " + exemption);
    }
  }
}
