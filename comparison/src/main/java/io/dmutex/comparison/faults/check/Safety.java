package io.dmutex.comparison.faults.check;

import static io.dmutex.comparison.faults.check.Violation.seconds;

import io.dmutex.comparison.faults.check.Violation.Kind;
import io.dmutex.comparison.faults.history.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The rules for what must never happen: promises 1 to 3, and what they are for. */
final class Safety {
  private final Timeline timeline;
  private final List<Violation> violations;

  Safety(Timeline timeline, List<Violation> violations) {
    this.timeline = timeline;
    this.violations = violations;
  }

  /** No two holds on a lock are valid at once. */
  void checkExclusion() {
    for (List<Tenure> tenures : timeline.locks()) {
      List<Tenure> valid = new ArrayList<>();
      for (Tenure later : tenures.stream().filter(Tenure::wasSeenValid).toList()) {
        valid.removeIf(earlier -> earlier.end() <= later.begin());
        for (Tenure earlier : valid) {
          String until = seconds(earlier.end());
          report(
              Kind.OVERLAP,
              later.begin(),
              later + " began, but " + earlier + " was valid until " + until);
        }
        valid.add(later);
      }
    }
  }

  /** A lost hold's listener runs before the next grant or, in a paused process, once that wakes. */
  void checkNotices() {
    for (Tenure lost : timeline.tenures.stream().filter(Tenure::wasLost).toList()) {
      if (lost.told == Tenure.NEVER) {
        report(Kind.NOT_TOLD, lost.released, lost + " was lost, and its listener never ran");
      } else {
        timeline
            .successorOf(lost)
            .filter(next -> next.begin() < lost.told && next.begin() < lost.released)
            .filter(next -> !sleptThrough(lost, next))
            .ifPresent(
                next ->
                    report(
                        Kind.NOT_TOLD,
                        next.begin(),
                        next + " began, but " + lost + " was told at " + seconds(lost.told)));
      }
    }
  }

  /** Tokens are positive and rise from grant to grant. */
  void checkTokens() {
    for (List<Tenure> tenures : timeline.locks()) {
      NavigableMap<Long, Tenure> byToken = new TreeMap<>();
      for (Tenure later : tenures) {
        long token = later.grant.token();
        if (token <= 0) {
          report(Kind.FALLING_TOKEN, later.begin(), later + " has no positive token");
        }
        byToken.tailMap(token, true).values().stream()
            .filter(earlier -> earlier.grant.token() == token || surelyPrecedes(earlier, later))
            .findFirst()
            .ifPresent(
                earlier ->
                    report(Kind.FALLING_TOKEN, later.begin(), later + " came after " + earlier));
        byToken.putIfAbsent(token, later);
      }
    }
  }

  /** Every write that the store took added one to the write before it. */
  void checkUpdates() {
    Map<String, Long> counters = new HashMap<>();
    for (Event.Wrote write : timeline.all(Event.Wrote.class)) {
      if (write.accepted()) {
        long before = counters.getOrDefault(write.lock(), 0L);
        counters.put(write.lock(), write.value());
        if (write.value() != before + 1) {
          report(
              Kind.LOST_UPDATE,
              write.at(),
              "token %d wrote %d over %d on %s"
                  .formatted(write.token(), write.value(), before, write.lock()));
        }
      }
    }
  }

  /**
   * Workers see valid grants in the order in which they were made. One that expired on its way is
   * known to be later only if its call began after the other had returned.
   */
  private static boolean surelyPrecedes(Tenure earlier, Tenure later) {
    return earlier.begin() < later.asked() || later.wasSeenValid();
  }

  private boolean sleptThrough(Tenure lost, Tenure next) {
    long lapsed = Math.max(lost.begin(), Math.min(lost.end(), next.begin()));
    long asleep = timeline.pauses.of(lost.worker(), lapsed, lost.told);
    return asleep > 0 && lost.told - lapsed - asleep <= timeline.lease / 2;
  }

  private void report(Kind kind, long at, String detail) {
    violations.add(new Violation(kind, at, detail));
  }
}
