package io.dmutex.comparison.report;

import static io.dmutex.comparison.report.Table.count;
import static io.dmutex.comparison.report.Table.number;
import static java.util.Objects.requireNonNull;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.Speed;
import io.dmutex.comparison.subject.Subject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A summary of the speeds, and a section for each workload. */
final class SpeedSections {
  private record Column(String header, Function<Speed, String> cell) {}

  private SpeedSections() {}

  static Section summary(Results results) {
    List<Workload> exclusive =
        List.of(
            Workload.HOT,
            Workload.HOT_1MS,
            Workload.CONTENDED,
            Workload.SOLO,
            Workload.FRESH,
            Workload.SPREAD);
    List<Table> tables = new ArrayList<>();
    for (Network network : List.of(Network.LAN, Network.LOOPBACK, Network.WAN)) {
      List<Workload> measured =
          exclusive.stream().filter(one -> !results.speedsOf(one, network).isEmpty()).toList();
      Table table =
          Table.of(
              "Grants a second (limit), " + network.title(),
              Stream.concat(Stream.of("Subject"), measured.stream().map(Workload::toString))
                  .toArray(String[]::new));
      for (Subject subject : Subject.values()) {
        table.addIfMeasured(
            subject.title(),
            measured.stream()
                .map(one -> results.speedOf(subject, one, network))
                .map(speed -> speed.map(one -> rateAndLimit(one, results)))
                .toList());
      }
      tables.add(table);
    }
    return new Section("Speed at a glance", List.of(PhysicalLimit.EXPLANATION), List.of(), tables);
  }

  static String rateAndLimit(Speed speed, Results results) {
    return number(speed.rate()) + " (" + number(PhysicalLimit.of(speed, results)) + ")";
  }

  static Section workload(Results results, Workload workload) {
    List<Chart> charts = new ArrayList<>();
    List<Table> tables = new ArrayList<>();
    for (Network network : Network.values()) {
      List<Speed> speeds = results.speedsOf(workload, network);
      if (speeds.isEmpty()) {
        continue;
      }
      String where = workload + ", " + network.title();
      charts.add(chart(workload, workload + "-" + network, where, speeds));
      tables.add(table(where, speeds, columns(workload, network, results)));
    }
    return new Section("Speed: " + workload, explain(workload), charts, tables);
  }

  private static List<String> explain(Workload workload) {
    String what =
        "The workload: %s. Rates are the median round's, and whiskers span the slowest and fastest."
            .formatted(workload.description());
    return switch (workload) {
      case SOLO, SOLO_SHARED, SOLO_PERMIT ->
          List.of(what + " The p50 wait is the time to acquire a free lock.");
      case FRESH, SPREAD -> List.of(what);
      case OLD_SNAPSHOT ->
          List.of(
              what,
              "While a snapshot is open, PostgreSQL can remove no row that died after it. Each"
                  + " subject first uses its name for the time of 25 rounds, so a faster one has"
                  + " more dead rows to step over.");
      case READERS ->
          List.of(
              what,
              "Grants and waits are those of all ten threads, unless they name the writer. The readers"
                  + " stop at the end of a round, so no wait can much outlast one, which flatters a"
                  + " lock that starves its writer.");
      case PERMITS ->
          List.of(
              what,
              "A permit is in use from its grant until the call to release it. The first eighth of"
                  + " each round does not count for that.");
      case CONTENDED, HOT, HOT_1MS ->
          List.of(
              what,
              "A hand-over is the median time from one thread's call to release until another is"
                  + " granted. Fairness is Jain's index of the threads' grants: 1 if they are"
                  + " equal, 1/n if one of n has them all. Overtaken is the most grants that"
                  + " went to others during one wait; a queue of n needs n-1. No wait can"
                  + " much outlast a round, which flatters a lock that starves its waiters.");
    };
  }

  private static Chart chart(Workload workload, String name, String where, List<Speed> speeds) {
    String title = "Grants a second";
    Function<Speed, BarChart.Bar> bar = SpeedSections::rateBar;
    if (workload == Workload.READERS) {
      title = "The writer's p99 wait in ms";
      bar = speed -> new BarChart.Bar(speed.subject(), writer(speed).waitMillis().p99());
    } else if (workload == Workload.PERMITS) {
      title = "Permits in use, % of the time";
      bar = speed -> new BarChart.Bar(speed.subject(), percentInUse(speed));
    }
    return BarChart.of(name, title + ": " + where, speeds.stream().map(bar).toList());
  }

  private static BarChart.Bar rateBar(Speed speed) {
    List<Double> rounds = speed.grantsPerSecond();
    return new BarChart.Bar(
        speed.subject(), speed.rate(), Collections.min(rounds), Collections.max(rounds));
  }

  private static Table table(String caption, List<Speed> speeds, List<Column> columns) {
    return new Table(
        caption,
        columns.stream().map(Column::header).toList(),
        speeds.stream()
            .map(speed -> columns.stream().map(column -> column.cell().apply(speed)).toList())
            .toList(),
        /* prose= */ false);
  }

  private static List<Column> columns(Workload workload, Network network, Results results) {
    List<Column> columns = new ArrayList<>();
    columns.add(new Column("Subject", speed -> speed.subject().title()));
    columns.add(figure("Grants/s", Speed::rate));
    columns.add(figure("Limit", speed -> PhysicalLimit.of(speed, results)));
    columns.add(
        new Column(
            "Rounds",
            speed -> number(rateBar(speed).least()) + " to " + number(rateBar(speed).most())));
    columns.add(figure("p50 ms", speed -> speed.waitMillis().p50()));
    columns.add(figure("p99 ms", speed -> speed.waitMillis().p99()));
    columns.add(figure("Longest ms", speed -> speed.waitMillis().longest()));
    columns.addAll(particulars(workload));
    if (workload == Workload.OLD_SNAPSHOT) {
      columns.add(
          figure(
              "Times its solo rate",
              speed ->
                  results
                      .speedOf(speed.subject(), Workload.SOLO, network)
                      .map(solo -> speed.rate() / solo.rate())
                      .orElse(null)));
    }
    if (workload.isSolo() && network != Network.LOOPBACK) {
      results.roundTripOf(network).ifPresent(trip -> columns.addAll(roundTrips(trip.millis())));
    }
    columns.add(figure("Client CPU µs", Speed::cpuMicrosPerGrant));
    columns.add(
        figure("Proxy cores", speed -> network == Network.LOOPBACK ? null : speed.proxyCores()));
    columns.add(new Column("Overlaps", speed -> count(speed.overlaps())));
    return columns;
  }

  private static List<Column> particulars(Workload workload) {
    return switch (workload) {
      case CONTENDED, HOT, HOT_1MS ->
          List.of(
              figure("Hand-over ms", speed -> contention(speed).handOverMillis()),
              figure("Fairness", speed -> contention(speed).fairness()),
              new Column("Overtaken", speed -> count(contention(speed).mostOvertaken())));
      case READERS ->
          List.of(
              figure("Writer's grants/s", speed -> writer(speed).rate()),
              figure("Writer's p50 ms", speed -> writer(speed).waitMillis().p50()),
              figure("Writer's p99 ms", speed -> writer(speed).waitMillis().p99()));
      case PERMITS -> List.of(figure("In use, %", SpeedSections::percentInUse));
      default -> List.of();
    };
  }

  private static List<Column> roundTrips(double millis) {
    return List.of(
        figure("Round trips to acquire", speed -> speed.waitMillis().p50() / millis),
        figure(
            "To release",
            speed -> speed.releaseMillis() == null ? null : speed.releaseMillis() / millis));
  }

  private static Column figure(String header, Function<Speed, @Nullable Double> value) {
    return new Column(header, speed -> number(value.apply(speed)));
  }

  private static Speed.Contention contention(Speed speed) {
    return requireNonNull(speed.contention());
  }

  private static Speed.Writer writer(Speed speed) {
    return requireNonNull(speed.writer());
  }

  private static double percentInUse(Speed speed) {
    return 100 * requireNonNull(speed.permitsInUse());
  }
}
