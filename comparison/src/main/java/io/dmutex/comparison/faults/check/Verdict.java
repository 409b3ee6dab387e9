package io.dmutex.comparison.faults.check;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.History;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * What the checker found in one history.
 *
 * @param refusals the reads and writes that the store refused for a stale token
 * @param takeovers the microseconds from each holder's end to its successor's grant
 * @param recoveries the microseconds from the end of each fault until everyone had been served
 */
public record Verdict(
    String target,
    int faults,
    int grants,
    long lostHolds,
    long refusals,
    List<Long> takeovers,
    List<Long> recoveries,
    List<Violation> violations) {

  /** Checks a recorded history. */
  public static Verdict of(Path history) throws IOException {
    return of(History.read(history));
  }

  static Verdict of(List<Event> events) {
    Timeline timeline = new Timeline(events);
    List<Violation> violations = new ArrayList<>(errors(timeline));

    Safety safety = new Safety(timeline, violations);
    safety.checkExclusion();
    safety.checkNotices();
    safety.checkTokens();
    safety.checkUpdates();
    safety.checkReads();
    safety.checkMinimumHolds();

    Progress progress = new Progress(timeline, violations);
    List<Long> takeovers = progress.checkTakeovers();
    List<Long> recoveries = progress.checkRecoveries();
    progress.checkWithheldLocks();
    progress.checkLeftovers();
    progress.checkLosses();
    progress.checkAnswers();

    violations.sort(Comparator.comparingLong(Violation::at));
    return new Verdict(
        timeline.started.target(),
        timeline.all(Event.Struck.class).size(),
        timeline.tenures.size(),
        timeline.tenures.stream().filter(Tenure::wasLost).count(),
        timeline.all(Event.Read.class).stream().filter(read -> !read.accepted()).count()
            + timeline.all(Event.SharedRead.class).stream().filter(read -> !read.accepted()).count()
            + timeline.all(Event.Wrote.class).stream().filter(write -> !write.accepted()).count(),
        takeovers,
        recoveries,
        violations);
  }

  /** Returns the violations of one kind. */
  public List<Violation> violations(Violation.Kind kind) {
    return violations.stream().filter(violation -> violation.kind() == kind).toList();
  }

  /** A run that broke down, or in which nothing happened, proves nothing and must not pass. */
  private static List<Violation> errors(Timeline timeline) {
    List<Event.Failed> failures = new ArrayList<>(timeline.all(Event.Failed.class));
    if (timeline.all(Event.Finished.class).isEmpty()) {
      failures.add(new Event.Failed(0, "runner", "the history is cut short"));
    }
    if (failures.isEmpty() && timeline.tenures.isEmpty()) {
      failures.add(new Event.Failed(0, "runner", "no lock was ever granted"));
    }
    return failures.stream()
        .map(
            failed ->
                new Violation(
                    Violation.Kind.ERROR, failed.at(), failed.process() + ": " + failed.reason()))
        .toList();
  }
}
