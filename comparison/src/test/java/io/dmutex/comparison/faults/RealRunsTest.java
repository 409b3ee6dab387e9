package io.dmutex.comparison.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.dmutex.comparison.faults.check.Violation.Kind;
import io.dmutex.comparison.faults.run.KnownLimit;
import io.dmutex.comparison.faults.run.Sabotage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Real workers on real servers. The runs mostly wait, so they all start at once. */
class RealRunsTest {
  /** A stalled machine extends the limits for the other kinds, and could hide their defects. */
  private static final Set<Kind> CAUGHT_UNDER_ANY_LOAD =
      Set.of(
          Kind.OVERLAP,
          Kind.FALLING_TOKEN,
          Kind.TOO_MANY_PERMITS,
          Kind.TORN_READ,
          Kind.MINIMUM_CUT_SHORT,
          Kind.LOST_UPDATE,
          Kind.LEFT_BEHIND,
          Kind.SLOW_RECOVERY);

  /** These show only if no thread is held up for about half a lease around the fault. */
  private static final Set<Kind> NEED_A_LONGER_LEASE =
      Set.of(Kind.TORN_READ, Kind.MINIMUM_CUT_SHORT, Kind.LOST_UPDATE);

  @TestFactory
  List<DynamicTest> runs(@TempDir Path folder) {
    List<DynamicTest> tests = new ArrayList<>();
    for (KnownLimit setup : KnownLimit.values()) {
      tests.add(
          started(
              "the known limit with " + setup,
              () -> setup.show(folder),
              showing -> assertThat(showing.isAsDocumented()).as("%s", showing).isTrue()));
    }
    Set<Kind> untried = EnumSet.copyOf(CAUGHT_UNDER_ANY_LOAD);
    for (Sabotage sabotage : Sabotage.ALL) {
      if (untried.remove(sabotage.expected())) {
        Duration lease =
            Duration.ofSeconds(NEED_A_LONGER_LEASE.contains(sabotage.expected()) ? 4 : 1);
        tests.add(
            started(
                "catches a lock that " + sabotage.defect() + " (" + sabotage.hold() + ")",
                () -> sabotage.run(1, lease, folder),
                verdict ->
                    assertThat(verdict.violations())
                        .as("a violation of the kind %s", sabotage.expected())
                        .anyMatch(violation -> violation.kind() == sabotage.expected())));
      }
    }
    tests.add(
        started(
            "a sound lock passes",
            () ->
                Invocation.of(
                    "--backend",
                    " Redis",
                    "--faults",
                    "2",
                    "--seed",
                    "1",
                    "--out",
                    folder.toString()),
            run -> {
              assertThat(run.output()).contains("| redis ").endsWith("2 faults, 0 violations");
              assertThat(run.exitCode()).isZero();
            }));
    return tests;
  }

  private static <T> DynamicTest started(String name, Callable<T> run, Consumer<T> check) {
    FutureTask<T> task = new FutureTask<>(run);
    new Thread(task, name).start();
    return dynamicTest(name, () -> check.accept(task.get()));
  }
}
