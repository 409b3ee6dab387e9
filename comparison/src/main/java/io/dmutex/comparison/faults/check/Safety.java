package io.dmutex.comparison.faults.check;

import static io.dmutex.comparison.faults.check.Violation.seconds;

import io.dmutex.comparison.faults.check.Violation.Kind;
import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The rules for what must never happen: promises 1 to 3, what they are for, and minimum holds. */
final class Safety {
  /** Servers count whole milliseconds, on a wall clock that may be slewed. */
  private static final long CLOCK_TOLERANCE = 5_000;

  private final Timeline timeline;
  private final List<Violation> violations;

  Safety(Timeline timeline, List<Violation> violations) {
    this.timeline = timeline;
    this.violations = violations;
  }

  /** The valid holds on a lock never outnumber the limit of any of them. */
  void checkExclusion() {
    for (List<Tenure> tenures : timeline.locks()) {
      List<Tenure> valid = new ArrayList<>();
      for (Tenure later : tenures.stream().filter(Tenure::wasSeenValid).toList()) {
        valid.removeIf(earlier -> earlier.end() <= later.begin());
        checkRoom(valid, later);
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

  /** Tokens are positive, and rise between holds that exclude each other, and between permits. */
  void checkTokens() {
    for (List<Tenure> tenures : timeline.locks()) {
      NavigableMap<Long, List<Tenure>> byToken = new TreeMap<>();
      for (Tenure later : tenures) {
        long token = later.grant.token();
        if (token <= 0) {
          report(Kind.FALLING_TOKEN, later.begin(), later + " has no positive token");
        }
        byToken.tailMap(token, true).values().stream()
            .flatMap(List::stream)
            .filter(earlier -> needsSmallerToken(earlier, later))
            .findFirst()
            .ifPresent(
                earlier ->
                    report(Kind.FALLING_TOKEN, later.begin(), later + " came after " + earlier));
        byToken.computeIfAbsent(token, none -> new ArrayList<>()).add(later);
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

  /** The reads that the store answered under one shared hold or permit all saw the same value. */
  void checkReads() {
    Map<String, Long> firstValues = new HashMap<>();
    for (Event.SharedRead read : timeline.all(Event.SharedRead.class)) {
      if (read.accepted()) {
        long first = firstValues.computeIfAbsent(read.hold(), hold -> read.value());
        if (first != read.value()) {
          report(
              Kind.TORN_READ,
              read.at(),
              "%s read %d and then %d"
                  .formatted(timeline.tenure(read.hold()), first, read.value()));
        }
      }
    }
  }

  /** A hold goes on counting for its minimum, unless it is broken or the backend loses data. */
  void checkMinimumHolds() {
    for (Tenure kept : timeline.tenures) {
      if (kept.form().minHold() > 0 && kept.wasSeenValid()) {
        long due = timeline.earliestGrantOf(kept) + kept.form().minHold();
        timeline
            .successorOf(kept)
            .filter(next -> next.begin() < due - CLOCK_TOLERANCE)
            .filter(next -> !timeline.mayHaveForgotten(kept.asked(), next.begin()))
            .ifPresent(
                next ->
                    report(
                        Kind.MINIMUM_CUT_SHORT,
                        next.begin(),
                        next + " began, but " + kept + " had a minimum until " + seconds(due)));
      }
    }
  }

  private void checkRoom(List<Tenure> valid, Tenure later) {
    List<Tenure> rivals =
        valid.stream().filter(earlier -> earlier.form().excludes(later.form())).toList();
    for (Tenure earlier : rivals) {
      String until = seconds(earlier.end());
      report(
          Kind.OVERLAP,
          later.begin(),
          later + " began, but " + earlier + " was valid until " + until);
    }
    List<Form> forms = Stream.concat(valid.stream(), Stream.of(later)).map(Tenure::form).toList();
    if (rivals.isEmpty() && !Form.fitTogether(forms)) {
      int permits = forms.stream().mapToInt(Form::limit).min().orElseThrow();
      report(
          Kind.TOO_MANY_PERMITS,
          later.begin(),
          "%s began beside %s, with a limit of %d".formatted(later, valid, permits));
    }
  }

  /**
   * Workers see valid grants that exclude each other in the order in which they were made. A
   * permit, or a grant that expired on its way, is known to be later only if its call began after
   * the other had returned.
   */
  private static boolean needsSmallerToken(Tenure earlier, Tenure later) {
    boolean askedAfterwards = earlier.begin() < later.asked();
    if (earlier.form().excludes(later.form())) {
      return askedAfterwards
          || later.wasSeenValid()
          || earlier.grant.token() == later.grant.token();
    }
    return askedAfterwards && earlier.form().isPermit() && later.form().isPermit();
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
