package io.dmutex.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.MutexClients;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.spi.Finding;
import io.dmutex.spi.Finding.Verdict;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What an operator learns from a check, on a member and on a guest. */
@Execution(ExecutionMode.CONCURRENT)
class CheckTest {
  @ParameterizedTest
  @EnumSource
  void aMajorityPassesWithAWarningAndTakesTheTrialLock(Scheme scheme) {
    try (Group group = new Group(scheme, 3, "lease=3s&timeout=60s")) {
      group.start(0);
      for (MutexClient client : List.of(group.start(1), group.guest())) {
        List<Finding> findings = MutexClients.check(client);

        assertThat(findings)
            .extracting(Finding::topic, Finding::verdict)
            .containsExactly(
                tuple("members", Verdict.WARNING),
                tuple("leader", Verdict.OK),
                tuple("lease", Verdict.OK),
                tuple("trial lock", Verdict.OK));
        assertThat(findings.get(0).detail()).endsWith("reconnect " + group.addresses().get(2));
      }
    }
  }

  /** The reason comes in the last tenth of the time-out, so a short one would leave no room. */
  @Test
  void aMinoritySaysWhoIsMissing() {
    try (Group group = new Group(Scheme.CENTRAL, 3, "lease=3s&timeout=10s")) {
      for (Future<?> check : List.of(startCheck(group.start(0)), startCheck(group.guest()))) {
        assertThat(check)
            .failsWithin(Group.TIMEOUT)
            .withThrowableThat()
            .havingCause()
            .isInstanceOf(MutexUnavailableException.class)
            .withMessageContainingAll(
                "fewer than 2 of its 3 members",
                group.addresses().get(1) + " cannot be reached",
                group.addresses().get(2) + " cannot be reached");
      }
    }
  }

  private static Future<?> startCheck(MutexClient client) {
    FutureTask<?> check = new FutureTask<>(() -> MutexClients.check(client));
    new Thread(check).start();
    return check;
  }
}
