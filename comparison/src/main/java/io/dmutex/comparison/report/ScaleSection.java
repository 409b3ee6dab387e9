package io.dmutex.comparison.report;

import static io.dmutex.comparison.report.Table.count;
import static io.dmutex.comparison.report.Table.number;

import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.Scale;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A table for each kind of strain. */
final class ScaleSection {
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
            "Were " + strain.fault());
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
                    count(run.faults())));
    return table;
  }

  private static Table figures(Results results, Scale.Strain strain) {
    Table table = Table.of(caption(strain), "Backend", "Size", "Result", "Were " + strain.fault());
    runs(results, strain)
        .forEach(
            run ->
                table.add(
                    run.subject().title(),
                    count(run.size()),
                    number(run.figure()) + " " + strain.unit(),
                    count(run.faults())));
    return table;
  }

  private static Stream<Scale> runs(Results results, Scale.Strain strain) {
    return results.scale().stream()
        .filter(run -> run.strain() == strain)
        .sorted(Comparator.comparing(Scale::subject));
  }

  private static String caption(Scale.Strain strain) {
    return switch (strain) {
      case HOLDS -> "Locks held for three leases";
      case WAITERS -> "Waiters on one name";
      case NAMES -> "Different names, each used once";
      case LIMIT -> "Waiters up to the client's limit, with a heap of 1 GB or 256 MB";
      case THREADS -> "Threads that loop on tryAcquire(20 ms)";
      case DEAD_WAITERS -> "Waiters that die together";
    };
  }
}
