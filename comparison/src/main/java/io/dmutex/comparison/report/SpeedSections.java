package io.dmutex.comparison.report;

import static io.dmutex.comparison.report.Table.count;
import static io.dmutex.comparison.report.Table.number;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.Speed;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The goals, and a section for each workload. */
final class SpeedSections {
  private SpeedSections() {}

  static Section goals(Results results) {
    Table table = Table.of("", "Backend", "Workload", "Figure", "Goal", "Measured", "Verdict");
    for (Goal goal : Goals.of(results)) {
      table.add(
          goal.subject().title(),
          goal.workload(),
          goal.unit().replaceFirst("^x ", "× "),
          goal.bound(),
          number(goal.measured()),
          goal.isMet() ? "met" : "MISSED");
    }
    String method =
        "Ratios are of the median rounds' grants a second, unless they name a wait."
            + " A round trip is the one measured on that network.";
    return new Section("Goals", List.of(method), List.of(), List.of(table));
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
      charts.add(
          BarChart.of(
              workload + "-" + network,
              "Grants a second: " + where,
              speeds.stream().map(SpeedSections::rateBar).toList()));
      tables.add(table(where, speeds, workload == Workload.CONTENDED));
    }
    return new Section("Speed: " + workload, explain(workload), charts, tables);
  }

  private static List<String> explain(Workload workload) {
    String what =
        "The workload: %s. Bars show the median round, and whiskers the slowest and fastest."
            .formatted(workload.description());
    return switch (workload) {
      case SOLO -> List.of(what + " The p50 wait is the time to acquire a free lock.");
      case FRESH, SPREAD -> List.of(what);
      case CONTENDED ->
          List.of(
              what,
              "A hand-over is the median time from one client's call to release until another is"
                  + " granted. Fairness is Jain's index of the clients' grants: 1 if they are"
                  + " equal, 0.125 if one client has them all. Overtaken is the most grants that"
                  + " went to others during one wait; a queue of eight needs seven. No wait can"
                  + " much outlast a round, which flatters a lock that starves its waiters.");
    };
  }

  private static BarChart.Bar rateBar(Speed speed) {
    List<Double> rounds = speed.grantsPerSecond();
    return new BarChart.Bar(
        speed.subject(), speed.rate(), Collections.min(rounds), Collections.max(rounds));
  }

  private static Table table(String caption, List<Speed> speeds, boolean contended) {
    List<String> headers =
        new ArrayList<>(List.of("Subject", "Grants/s", "Rounds", "p50 ms", "p99 ms", "Longest ms"));
    if (contended) {
      headers.addAll(List.of("Hand-over ms", "Fairness", "Overtaken"));
    }
    headers.addAll(List.of("Client CPU µs", "Proxy cores", "Overlaps"));
    return new Table(caption, headers, speeds.stream().map(SpeedSections::row).toList());
  }

  private static List<String> row(Speed speed) {
    BarChart.Bar rate = rateBar(speed);
    List<String> cells = new ArrayList<>();
    cells.add(speed.subject().title());
    cells.add(number(rate.value()));
    cells.add(number(rate.least()) + " to " + number(rate.most()));
    cells.add(number(speed.waitMillis().p50()));
    cells.add(number(speed.waitMillis().p99()));
    cells.add(number(speed.waitMillis().longest()));
    Speed.Contention contention = speed.contention();
    if (contention != null) {
      cells.add(number(contention.handOverMillis()));
      cells.add(number(contention.fairness()));
      cells.add(count(contention.mostOvertaken()));
    }
    cells.add(number(speed.cpuMicrosPerGrant()));
    cells.add(speed.network() == Network.LOOPBACK ? Table.NONE : number(speed.proxyCores()));
    cells.add(count(speed.overlaps()));
    return cells;
  }
}
