package io.dmutex.comparison.report;

import static io.dmutex.comparison.report.Table.number;
import static java.util.Objects.requireNonNull;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.results.Failure;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.RoundTrip;
import io.dmutex.comparison.results.Speed;
import io.dmutex.comparison.subject.Subject;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** What textbooks say of the three classical algorithms, beside what was measured. */
final class TextbookSection {
  private static final List<Subject> ALGORITHMS =
      List.of(Subject.CENTRAL, Subject.RICART_AGRAWALA, Subject.TOKEN_RING);

  private final Results results;
  private final Table measured = table("What was measured");

  private TextbookSection(Results results) {
    this.results = results;
  }

  static Section of(Results results) {
    Table textbook = table("What textbooks say");
    textbook.add("Messages for one entry", "3", "2(N-1)", "O(N)");
    textbook.add("Delay", "low", "high", "middling");
    textbook.add("Single point of failure", "yes", "none", "none");
    textbook.add("Scale", "small", "small", "middling");
    textbook.add("To build", "easy", "hard", "in between");
    return new Section(
        "The textbook, and the measurements",
        List.of("N is the number of members: eight, unless a row says otherwise."),
        List.of(),
        List.of(textbook, new TextbookSection(results).measured()));
  }

  private static Table table(String caption) {
    return Table.of(caption, "", "Central", "Ricart-Agrawala", "Token ring");
  }

  private Table measured() {
    messages("Messages for one entry, idle / loaded", Workload.CLIENTS, /* simulated= */ false);
    messages("The same with 32 members", 32, /* simulated= */ false);
    messages("The same with 200, simulated", 200, /* simulated= */ true);
    roundTrips("Round trips to a free lock", Workload.SOLO, speed -> speed.waitMillis().p50());
    roundTrips(
        "Round trips for a hand-over",
        Workload.CONTENDED,
        speed -> requireNonNull(speed.contention()).handOverMillis());
    row(
        "Contended grants a second at 1 ms (limit)",
        subject ->
            results
                .speedOf(subject, Workload.CONTENDED, Network.LAN)
                .map(speed -> SpeedSections.rateAndLimit(speed, results)));
    row(
        "Seconds without grants after the leader dies",
        subject ->
            results.failureOf(subject, Failure.Fault.DEAD_SERVER).map(FailureSection::granted));
    row(
        "Lines of code",
        subject ->
            results.code().stream()
                .filter(size -> size.part().equals(partOf(subject)))
                .findAny()
                .map(size -> Table.count(size.lines())));
    return measured;
  }

  private static String partOf(Subject algorithm) {
    return switch (algorithm) {
      case CENTRAL -> "Central coordinator";
      case RICART_AGRAWALA -> "Ricart-Agrawala";
      default -> "Token ring";
    };
  }

  private void messages(String name, int members, boolean simulated) {
    row(
        name,
        subject ->
            results.messages().stream()
                .filter(one -> one.subject() == subject && one.members() == members)
                .filter(one -> one.simulated() == simulated)
                .findAny()
                .map(
                    one ->
                        number(one.idle().messages()) + " / " + number(one.loaded().messages())));
  }

  private void roundTrips(String name, Workload workload, Function<Speed, Double> millis) {
    Optional<RoundTrip> trip = results.roundTripOf(Network.WAN);
    row(
        name + ", at 20 ms",
        subject ->
            results
                .speedOf(subject, workload, Network.WAN)
                .flatMap(speed -> trip.map(one -> number(millis.apply(speed) / one.millis()))));
  }

  private void row(String name, Function<Subject, Optional<String>> cell) {
    measured.addIfMeasured(name, ALGORITHMS.stream().map(cell).toList());
  }
}
