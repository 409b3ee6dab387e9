package io.dmutex.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class MachineNameTest {
  @Test
  @EnabledOnOs(OS.LINUX)
  void theKernelsFileAndTheCommandForOtherSystemsAgree() {
    assertThat(MachineName.ofAnyUnix()).contains(MachineName.read());
  }
}
