package io.dmutex.comparison.report;

import static io.dmutex.comparison.report.Table.number;

import io.dmutex.comparison.results.Failure;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.subject.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** Recovery from faults, and what interrupts leave behind. */
final class FailureSection {
  private FailureSection() {}

  static Section of(Results results) {
    String lease = number(results.setup().leaseSeconds());
    return new Section(
        "Failures",
        List.of(
            "One trial each, with a lease of %s s for every subject. Times run from the fault to the next grant."
                .formatted(lease),
            "A dead holder is a process that was killed just after its grant. A dead server is a"
                + " group's leader or one of Redlock's three, which stays dead, or a lone server,"
                + " which is started again at once. A holder that is cut off loses all its"
                + " packets; Curator's is told by its connection listener."),
        Stream.of(
                chart(results, Failure.Fault.DEAD_HOLDER, "dead-holder", "a dead holder"),
                chart(results, Failure.Fault.DEAD_SERVER, "dead-server", "a dead server or leader"))
            .flatMap(Optional::stream)
            .toList(),
        List.of(recovery(results), interrupts(results)));
  }

  private static Optional<Chart> chart(
      Results results, Failure.Fault fault, String name, String what) {
    List<BarChart.Bar> bars = new ArrayList<>();
    for (Failure trial : results.failures()) {
      if (trial.fault() == fault && trial.grantSeconds() != null) {
        bars.add(new BarChart.Bar(trial.subject(), trial.grantSeconds()));
      }
    }
    return bars.isEmpty()
        ? Optional.empty()
        : Optional.of(BarChart.of(name, "Seconds to recover from " + what, bars));
  }

  private static Table recovery(Results results) {
    Table table =
        Table.of(
            "Seconds to the next grant",
            "Subject",
            "Dead holder",
            "Dead server",
            "Of that, restarting",
            "Cut-off holder",
            "Told first?");
    for (Subject subject : results.failures().stream().map(Failure::subject).distinct().toList()) {
      BiFunction<Failure.Fault, Function<Failure, String>, String> cell =
          (fault, figure) -> results.failureOf(subject, fault).map(figure).orElse(Table.NONE);
      table.add(
          subject.title(),
          cell.apply(Failure.Fault.DEAD_HOLDER, FailureSection::granted),
          cell.apply(Failure.Fault.DEAD_SERVER, FailureSection::granted),
          cell.apply(Failure.Fault.DEAD_SERVER, trial -> number(trial.downSeconds())),
          cell.apply(Failure.Fault.CUT_OFF_HOLDER, FailureSection::granted),
          cell.apply(Failure.Fault.CUT_OFF_HOLDER, FailureSection::told));
    }
    return table;
  }

  static String granted(Failure trial) {
    return trial.grantSeconds() == null ? "not in four leases" : number(trial.grantSeconds());
  }

  private static String told(Failure trial) {
    return trial.wasToldFirst() ? "yes, after " + number(trial.toldSeconds()) : "no";
  }

  private static Table interrupts(Results results) {
    Table table =
        Table.of(
            "Threads interrupted in the middle of an acquire, at 1 ms",
            "Subject",
            "Trials",
            "Calls that threw",
            "Locks left held");
    results
        .interrupts()
        .forEach(
            one -> table.add(one.subject().title(), one.trials(), one.aborted(), one.leftHeld()));
    return table;
  }
}
