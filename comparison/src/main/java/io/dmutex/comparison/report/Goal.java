package io.dmutex.comparison.report;

import io.dmutex.comparison.subject.Subject;
import java.util.Locale;

/**
 * A figure that dmutex sets itself, and what a run measured.
 *
 * @param unit what the figures are multiples of
 * @param atLeast whether the target is a floor or a ceiling
 */
public record Goal(
    Subject subject,
    String workload,
    String unit,
    boolean atLeast,
    double target,
    double measured) {
  /** Tells whether the run reached it. */
  public boolean isMet() {
    return atLeast ? measured >= target : measured <= target;
  }

  /** Says it all in one line. */
  public String describe() {
    return String.format(
        Locale.ROOT,
        "%-6s %s, %s: %.2f %s (goal: %s)",
        isMet() ? "met" : "MISSED",
        subject,
        workload,
        measured,
        unit,
        bound());
  }

  String bound() {
    return String.format(Locale.ROOT, "%s %.2f", atLeast ? "at least" : "at most", target);
  }
}
