package io.dmutex.comparison.speed;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Plan;
import io.dmutex.comparison.plan.Progress;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.site.DelayLine;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.subject.Family;
import io.dmutex.comparison.subject.Subject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Runs every chosen workload on every chosen network. */
public final class SpeedMeasure {
  /** Subjects that are set against each other race together; the others' heartbeats are noise. */
  private static final List<List<Family>> RACES =
      List.of(
          List.of(Family.REDIS, Family.REDLOCK),
          List.of(Family.ZOOKEEPER),
          List.of(Family.POSTGRESQL),
          List.of(Family.PEERS));

  private SpeedMeasure() {}

  /** Adds the networks' round trips and the subjects' speeds to the findings. */
  public static void run(Plan plan, Servers servers, Progress progress, Results results)
      throws IOException, InterruptedException {
    List<DelayLine> lines = new ArrayList<>();
    for (Network network : plan.networks()) {
      DelayLine line = DelayLine.calibrate(network);
      progress.say(
          String.format(
              Locale.ROOT,
              "Network %s: an echo takes %.3f ms, of which %.3f ms are added",
              network.title(),
              line.measured().millis(),
              line.measured().addedMillis()));
      lines.add(line);
      results.roundTrips().add(line.measured());
    }
    for (List<Family> families : RACES) {
      List<Subject> subjects = plan.subjectsOf(families.toArray(Family[]::new));
      try (Race race = new Race(subjects, plan, servers, progress)) {
        results.speed().addAll(race.run(lines));
      }
    }
  }
}
