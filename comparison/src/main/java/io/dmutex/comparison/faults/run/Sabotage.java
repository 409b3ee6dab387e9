package io.dmutex.comparison.faults.run;

import static io.dmutex.comparison.faults.schedule.WorkerFaults.CUT_HOLDER;
import static io.dmutex.comparison.faults.schedule.WorkerFaults.FREEZE_HOLDER;
import static io.dmutex.comparison.faults.schedule.WorkerFaults.RESET_HOLDER;

import io.dmutex.comparison.faults.check.Verdict;
import io.dmutex.comparison.faults.check.Violation.Kind;
import io.dmutex.comparison.faults.deployment.Target;
import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.worker.Defect;
import io.dmutex.comparison.faults.worker.HoldKind;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * A lock that is broken on purpose, the fault and the kind of hold that show it, and what the
 * checker must then say.
 */
public record Sabotage(Defect defect, Fault fault, HoldKind hold, Kind expected) {
  /** At least one for each kind of violation. */
  public static final List<Sabotage> ALL =
      List.of(
          new Sabotage(Defect.NEVER_DOUBTS, CUT_HOLDER, Kind.OVERLAP),
          new Sabotage(
              Defect.HIDES_READERS_FROM_WRITERS, RESET_HOLDER, HoldKind.SHARED, Kind.OVERLAP),
          new Sabotage(
              Defect.MISCOUNTS_PERMITS, RESET_HOLDER, HoldKind.PERMIT, Kind.TOO_MANY_PERMITS),
          new Sabotage(Defect.KEEPS_QUIET, CUT_HOLDER, Kind.NOT_TOLD),
          new Sabotage(Defect.COUNTS_ALONE, FREEZE_HOLDER, Kind.FALLING_TOKEN),
          new Sabotage(
              Defect.GIVES_READERS_THE_LARGEST_TOKEN,
              RESET_HOLDER,
              HoldKind.SHARED,
              Kind.FALLING_TOKEN),
          new Sabotage(Defect.REPEATS_ITS_TOKEN, FREEZE_HOLDER, Kind.LOST_UPDATE),
          new Sabotage(Defect.REPEATS_ITS_TOKEN, FREEZE_HOLDER, HoldKind.SHARED, Kind.TORN_READ),
          new Sabotage(
              Defect.DROPS_THE_MINIMUM, CUT_HOLDER, HoldKind.MINIMUM, Kind.MINIMUM_CUT_SHORT),
          new Sabotage(Defect.FORGETS_TO_RELEASE, RESET_HOLDER, Kind.LEFT_BEHIND),
          new Sabotage(Defect.STRETCHES_THE_LEASE, FREEZE_HOLDER, Kind.SLOW_TAKEOVER),
          new Sabotage(Defect.NEVER_RECONNECTS, CUT_HOLDER, Kind.SLOW_RECOVERY),
          new Sabotage(Defect.NEVER_RENEWS, RESET_HOLDER, Kind.NEEDLESS_LOSS),
          new Sabotage(Defect.WAITS_FOR_EVER, RESET_HOLDER, Kind.LATE_ANSWER),
          new Sabotage(Defect.THROWS_ON_LOSS, CUT_HOLDER, Kind.ERROR));

  private Sabotage(Defect defect, Fault fault, Kind expected) {
    this(defect, fault, HoldKind.EXCLUSIVE, expected);
  }

  /** Runs it with real workers on a real Redis. */
  public Verdict run(long seed, Duration lease, Path parent)
      throws IOException, InterruptedException {
    Path folder = parent.resolve(defect.name().toLowerCase(Locale.ROOT) + "-" + hold);
    return new FaultRun(Target.LIGHTEST, Set.of(hold), seed, lease, folder)
        .only(List.of(fault), defect);
  }
}
