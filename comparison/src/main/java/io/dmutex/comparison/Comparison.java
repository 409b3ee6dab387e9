package io.dmutex.comparison;

import io.dmutex.MutexClient;
import io.dmutex.comparison.code.CodeMeasure;
import io.dmutex.comparison.failures.FailuresMeasure;
import io.dmutex.comparison.messages.MessagesMeasure;
import io.dmutex.comparison.plan.Measure;
import io.dmutex.comparison.plan.Plan;
import io.dmutex.comparison.plan.Progress;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.ResultsFile;
import io.dmutex.comparison.scale.ScaleMeasure;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.speed.SpeedMeasure;
import io.dmutex.comparison.subject.Family;
import io.dmutex.internal.MutexClients;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/** Takes the chosen measures one after the other, and saves what it has after each. */
final class Comparison {
  private final Plan plan;
  private final Map<Family, String> ownServers;
  private final Progress progress;

  Comparison(Plan plan, Map<Family, String> ownServers, Progress progress) {
    this.plan = plan;
    this.ownServers = ownServers;
    this.progress = progress;
  }

  Results run(Set<Measure> measures, Path file) throws IOException, InterruptedException {
    ownServers.values().forEach(Comparison::requireAnswer);
    try (Servers servers = new Servers(ownServers)) {
      Results results = Results.empty(Machine.describe(plan, servers, ownServers.keySet()));
      for (Measure measure : measures) {
        progress.say("Measuring " + measure);
        progress.attempt(measure.toString(), () -> take(measure, servers, results));
        results.problems().clear();
        results.problems().addAll(progress.problems());
        ResultsFile.write(results, file);
      }
      return results;
    }
  }

  private Results take(Measure measure, Servers servers, Results results)
      throws IOException, InterruptedException {
    switch (measure) {
      case SPEED -> SpeedMeasure.run(plan, servers, progress, results);
      case MESSAGES -> MessagesMeasure.run(plan, servers, progress, results);
      case FAILURES -> FailuresMeasure.run(plan, progress, results);
      case SCALE -> ScaleMeasure.run(plan, progress, results);
      case CODE ->
          results
              .code()
              .addAll(CodeMeasure.run(Path.of(System.getProperty("dmutex.checkout", ""))));
    }
    return results;
  }

  private static void requireAnswer(String uri) {
    try (MutexClient client = MutexClient.connect(uri)) {
      MutexClients.check(client);
    }
  }
}
