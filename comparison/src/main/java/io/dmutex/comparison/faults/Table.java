package io.dmutex.comparison.faults;

import io.dmutex.comparison.faults.check.Verdict;
import io.dmutex.comparison.faults.check.Violation;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** Prints verdicts as a Markdown table, then the violations, then the sum. */
final class Table {
  private static final int VIOLATIONS_SHOWN = 10;
  private static final String ROW = "| %-18s | %6s | %6s | %10s | %12s | %11s | %11s | %10s |%n";

  private Table() {}

  /** Returns the number of violations. */
  static int print(List<Verdict> verdicts, PrintWriter out) {
    String header =
        ROW.formatted(
            "Backend",
            "Faults",
            "Grants",
            "Holds lost",
            "Stale tokens",
            "Takeover, s",
            "Recovery, s",
            "Violations");
    out.print(header);
    out.println(header.strip().replaceAll("[^|]", "-"));
    for (Verdict verdict : verdicts) {
      out.printf(
          ROW,
          verdict.target(),
          verdict.faults(),
          verdict.grants(),
          verdict.lostHolds(),
          verdict.refusals(),
          medianAndLongest(verdict.takeovers()),
          medianAndLongest(verdict.recoveries()),
          verdict.violations().size());
    }
    out.printf("%nTimes are median / longest.%n");
    for (Verdict verdict : verdicts) {
      List<Violation> violations = verdict.violations();
      violations.stream()
          .limit(VIOLATIONS_SHOWN)
          .forEach(violation -> out.println(verdict.target() + ": " + violation));
      if (violations.size() > VIOLATIONS_SHOWN) {
        out.println(verdict.target() + ": and " + (violations.size() - VIOLATIONS_SHOWN) + " more");
      }
    }
    int violations = verdicts.stream().mapToInt(verdict -> verdict.violations().size()).sum();
    out.println(
        verdicts.stream().mapToInt(Verdict::faults).sum()
            + " faults, "
            + violations
            + " violations");
    return violations;
  }

  private static String medianAndLongest(List<Long> micros) {
    if (micros.isEmpty()) {
      return "-";
    }
    List<Long> sorted = micros.stream().sorted().toList();
    return String.format(
        Locale.ROOT,
        "%.1f / %.1f",
        sorted.get(sorted.size() / 2) / 1e6,
        sorted.get(sorted.size() - 1) / 1e6);
  }
}
