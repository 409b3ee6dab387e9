package io.dmutex.comparison.faults.check;

import static io.dmutex.comparison.faults.check.Violation.seconds;
import static java.util.stream.Collectors.toMap;

import io.dmutex.comparison.faults.check.Violation.Kind;
import io.dmutex.comparison.faults.history.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The rules for what must happen in time: promises 4 to 7. */
final class Progress {
  private static final int TAKEOVER_LEASES = 3;
  private static final int RECOVERY_LEASES = 5;

  private final Timeline timeline;
  private final List<Violation> violations;
  private final long lease;

  Progress(Timeline timeline, List<Violation> violations) {
    this.timeline = timeline;
    this.violations = violations;
    lease = timeline.lease;
  }

  /**
   * The lock of a holder that is gone passes on. Returns how long that took, if it had no minimum
   * hold.
   */
  List<Long> checkTakeovers() {
    List<Long> times = new ArrayList<>();
    for (Event.Orphaned orphaned : timeline.all(Event.Orphaned.class)) {
      Tenure gone = timeline.tenure(orphaned.hold());
      long next = timeline.successorOf(gone).map(Tenure::begin).orElse(Tenure.NEVER);
      if (isLate(orphaned.at(), next, TAKEOVER_LEASES * lease)) {
        report(
            Kind.SLOW_TAKEOVER,
            orphaned.at(),
            gone + " had no successor " + delay(orphaned.at(), next));
      }
      if (next != Tenure.NEVER && next > orphaned.at() && gone.form().minHold() == 0) {
        times.add(next - orphaned.at());
      }
    }
    return times;
  }

  /**
   * A lock that a fault may withhold is granted again once that time is over and its holder is
   * done. Half a lease is allowed for the clients to notice either.
   */
  void checkWithheldLocks() {
    for (Event.Withheld withheld : timeline.all(Event.Withheld.class)) {
      long from = withheld.at();
      long due = Math.max(from + withheld.duration(), timeline.endOfHolds(withheld.lock(), from));
      long next =
          timeline.firstHoldAfter(withheld.lock(), from).map(Tenure::begin).orElse(Tenure.NEVER);
      if (isLate(from, next, due - from + lease / 2)) {
        report(
            Kind.SLOW_TAKEOVER,
            from,
            "%s was not granted %s, though it was due after %s"
                .formatted(withheld.lock(), delay(from, next), seconds(due - from)));
      }
    }
  }

  /** After a fault, every contender gets a lock again. Returns how long the last one took. */
  List<Long> checkRecoveries() {
    List<Long> times = new ArrayList<>();
    for (Event.Healed healed : timeline.all(Event.Healed.class)) {
      Set<String> unserved = new TreeSet<>(healed.contenders());
      long done = Tenure.NEVER;
      String last = "";
      for (Tenure tenure : timeline.tenures) {
        if (tenure.begin() > healed.at() && unserved.remove(tenure.grant.ask().contender())) {
          last = tenure.grant.ask().contender();
          if (unserved.isEmpty()) {
            done = tenure.begin();
            times.add(done - healed.at());
            break;
          }
        }
      }
      if (!healed.contenders().isEmpty() && isLate(healed.at(), done, RECOVERY_LEASES * lease)) {
        String who = unserved.isEmpty() ? last : String.join(", ", unserved);
        report(Kind.SLOW_RECOVERY, healed.at(), who + " got no lock " + delay(healed.at(), done));
      }
    }
    return times;
  }

  /** Workers that want nothing have nothing in the backend. */
  void checkLeftovers() {
    for (Event.Audited audit : timeline.all(Event.Audited.class)) {
      if (!audit.leftovers().isEmpty()) {
        report(Kind.LEFT_BEHIND, audit.at(), String.join("; ", audit.leftovers()));
      }
    }
  }

  /** No hold is lost to a closed connection, a short stall or nothing at all. */
  void checkLosses() {
    for (Tenure lost : timeline.tenures.stream().filter(Tenure::wasLost).toList()) {
      long at = Math.min(lost.told, lost.released);
      if (!wasDisturbed(at - lease, at) && timeline.pauses.ofMachine(at - lease, at) < lease / 5) {
        report(Kind.NEEDLESS_LOSS, at, lost + " was lost with no fault that could explain it");
      }
    }
  }

  /** A timed call returns on time, whatever the network does. */
  void checkAnswers() {
    Map<String, Long> warm =
        timeline.tenures.stream().collect(toMap(Tenure::worker, Tenure::begin, Math::min));
    timeline.tenures.forEach(tenure -> checkAnswer(tenure.grant.ask(), tenure.begin(), warm));
    timeline
        .all(Event.Denied.class)
        .forEach(denied -> checkAnswer(denied.ask(), denied.at(), warm));
  }

  private void checkAnswer(Event.Ask ask, long answered, Map<String, Long> warm) {
    long overrun = answered - ask.at() - ask.maxWait();
    // Until its first grant, a JVM spends its time loading classes.
    if (overrun > lease / 2
        && ask.at() > warm.getOrDefault(ask.worker(), Tenure.NEVER)
        && overrun - timeline.pauses.of(ask.worker(), ask.at(), answered) > lease / 2) {
      report(
          Kind.LATE_ANSWER,
          answered,
          "%s waited %s for %s, with a limit of %s"
              .formatted(
                  ask.contender(),
                  seconds(answered - ask.at()),
                  ask.lock(),
                  seconds(ask.maxWait())));
    }
  }

  /** Tells whether the start, or a fault that may cost a hold, had not settled within a stretch. */
  private boolean wasDisturbed(long from, long to) {
    long settled = timeline.lastSettledBefore(from);
    return settled < 0
        || timeline.all(Event.Struck.class).stream()
            .anyMatch(fault -> !fault.harmless() && settled <= fault.at() && fault.at() <= to);
  }

  private boolean isLate(long from, long to, long limit) {
    return to == Tenure.NEVER || to - from - timeline.pauses.ofMachine(from, to) > limit;
  }

  private static String delay(long from, long to) {
    return to == Tenure.NEVER ? "for the rest of the run" : "for " + seconds(to - from);
  }

  private void report(Kind kind, long at, String detail) {
    violations.add(new Violation(kind, at, detail));
  }
}
