package io.dmutex.comparison.faults.run;

import static io.dmutex.comparison.faults.schedule.WorkerFaults.CUT_HOLDER;
import static io.dmutex.comparison.faults.schedule.WorkerFaults.FREEZE_HOLDER;
import static io.dmutex.comparison.faults.schedule.WorkerFaults.RESET_HOLDER;

import io.dmutex.comparison.faults.check.Verdict;
import io.dmutex.comparison.faults.check.Violation.Kind;
import io.dmutex.comparison.faults.deployment.Target;
import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.worker.Defect;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * A lock that is broken on purpose, the fault that shows it, and what the checker must then say.
 */
public record Sabotage(Defect defect, Fault fault, Kind expected) {
  /** One for each kind of violation. */
  public static final List<Sabotage> ALL =
      List.of(
          new Sabotage(Defect.NEVER_DOUBTS, CUT_HOLDER, Kind.OVERLAP),
          new Sabotage(Defect.KEEPS_QUIET, CUT_HOLDER, Kind.NOT_TOLD),
          new Sabotage(Defect.COUNTS_ALONE, FREEZE_HOLDER, Kind.FALLING_TOKEN),
          new Sabotage(Defect.REPEATS_ITS_TOKEN, FREEZE_HOLDER, Kind.LOST_UPDATE),
          new Sabotage(Defect.FORGETS_TO_RELEASE, RESET_HOLDER, Kind.LEFT_BEHIND),
          new Sabotage(Defect.STRETCHES_THE_LEASE, FREEZE_HOLDER, Kind.SLOW_TAKEOVER),
          new Sabotage(Defect.NEVER_RECONNECTS, CUT_HOLDER, Kind.SLOW_RECOVERY),
          new Sabotage(Defect.NEVER_RENEWS, RESET_HOLDER, Kind.NEEDLESS_LOSS),
          new Sabotage(Defect.WAITS_FOR_EVER, RESET_HOLDER, Kind.LATE_ANSWER),
          new Sabotage(Defect.THROWS_ON_LOSS, CUT_HOLDER, Kind.ERROR));

  /** Runs it with real workers on a real Redis. */
  public Verdict run(long seed, Duration lease, Path parent)
      throws IOException, InterruptedException {
    Path folder = parent.resolve(defect.name().toLowerCase(Locale.ROOT));
    return new FaultRun(Target.LIGHTEST, seed, lease, folder).only(List.of(fault), defect);
  }
}
