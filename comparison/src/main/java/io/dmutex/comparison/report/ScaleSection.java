package io.dmutex.comparison.report;

import static io.dmutex.comparison.report.Table.count;
import static io.dmutex.comparison.report.Table.number;

import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.Scale;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A table for each kind of strain. */
final class ScaleSection {
  private static final int MOST_BYTES_A_HOLD = 2 << 10;
  private static final int MOST_BYTES_LEFT = 5 << 20;

  /** A client's pools may start a few threads, however many waiters there are. */
  private static final int MOST_THREADS = 16;

  private static final double MIN_SHARE_OF_GRANTS = 1.0 / 3;
  private static final double MAX_SCRIPT_MILLIS = 100;

  private ScaleSection() {}

  static Section of(Results results) {
    List<String> paragraphs = new ArrayList<>();
    paragraphs.add(
        "One client, with its own servers. If cost grows no faster than the work, the processor"
            + " time for each does not rise with the size. Times for holds are those of taking"
            + " and freeing them, which the backends do together.");
    for (Scale run : results.scale()) {
      Long tableBytes = run.tableBytes();
      if (tableBytes != null) {
        paragraphs.add(
            "Just after %s names, the tables and indexes of %s took %s KiB."
                .formatted(count(run.size()), run.subject().title(), count(tableBytes / 1024)));
      }
      Scale.Refusal refusal = run.refusal();
      if (refusal != null) {
        paragraphs.add(
            "%s refused lock number %s in %s ms, and its holds were then kept as below: %s"
                .formatted(
                    run.subject().title(),
                    count(refusal.attempt()),
                    number(refusal.millis()),
                    refusal.message()));
      }
    }
    return new Section(
        "Scale",
        paragraphs,
        List.of(),
        Stream.of(Scale.Strain.values())
            .map(
                strain ->
                    strain.unit().isEmpty() ? table(results, strain) : figures(results, strain))
            .toList());
  }

  private static Table table(Results results, Scale.Strain strain) {
    Table table =
        Table.of(
            caption(strain),
            "Backend",
            "Size",
            "Seconds",
            "CPU µs each",
            strain == Scale.Strain.NAMES ? "Heap growth, KiB" : "Heap bytes each",
            "New threads",
            "Were " + strain.fault(),
            "Verdict");
    runs(results, strain)
        .forEach(
            run ->
                table.add(
                    run.subject().title(),
                    count(run.size()),
                    number(run.seconds()),
                    number(run.cpuMicrosEach()),
                    count(run.heapBytes() / (strain == Scale.Strain.NAMES ? 1024 : run.size())),
                    run.threads(),
                    count(run.faults()),
                    verdict(run)));
    return table;
  }

  private static Table figures(Results results, Scale.Strain strain) {
    Table table =
        Table.of(caption(strain), "Backend", "Size", "Result", "Were " + strain.fault(), "Verdict");
    runs(results, strain)
        .forEach(
            run ->
                table.add(
                    run.subject().title(),
                    count(run.size()),
                    number(figureOf(run)) + " " + strain.unit(),
                    count(run.faults()),
                    verdict(run)));
    return table;
  }

  private static Stream<Scale> runs(Results results, Scale.Strain strain) {
    return results.scale().stream()
        .filter(run -> run.strain() == strain)
        .sorted(Comparator.comparing(Scale::subject));
  }

  private static double figureOf(Scale run) {
    return Objects.requireNonNullElse(run.figure(), Double.NaN);
  }

  private static String verdict(Scale run) {
    return run.faults() == 0 && meetsGoal(run) ? "met" : "MISSED";
  }

  private static String caption(Scale.Strain strain) {
    return switch (strain) {
      case HOLDS -> "Locks held for three leases. Goal: none lost, under 2 KiB each";
      case WAITERS -> "Waiters on one name. Goal: all served in order, with no thread each";
      case NAMES -> "Different names, each used once. Goal: under 5 MiB of growth, an empty server";
      case LIMIT ->
          "Waiters up to the client's limit, with a heap of 1 GB or 256 MB. Goal: a refusal, and nothing lost";
      case THREADS -> "Threads that loop on tryAcquire(20 ms). Goal: a third of the grants of 10";
      case DEAD_WAITERS -> "Waiters that die together. Goal: no script runs for 100 ms";
    };
  }

  private static boolean meetsGoal(Scale run) {
    return switch (run.strain()) {
      case HOLDS -> run.heapBytes() < (long) MOST_BYTES_A_HOLD * run.size();
      case WAITERS -> run.threads() <= MOST_THREADS;
      case NAMES -> run.heapBytes() < MOST_BYTES_LEFT;
      case LIMIT -> run.refusal() != null;
      case THREADS -> figureOf(run) >= MIN_SHARE_OF_GRANTS;
      case DEAD_WAITERS -> figureOf(run) < MAX_SCRIPT_MILLIS;
    };
  }
}
