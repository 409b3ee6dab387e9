package io.dmutex.comparison.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.Samples;
import io.dmutex.comparison.results.Speed;
import io.dmutex.comparison.subject.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  @TempDir Path folder;

  @Test
  void goalsAreSetAgainstTheBestRivalAndTheMeasuredRoundTrip() throws Exception {
    assertThat(Goals.of(Samples.results()).stream().map(Goal::describe))
        .containsExactly(
            "MISSED redis, contended, 1 ms: 1.80 x the best of Redisson's two and Spring"
                + " (goal: at least 2.00)",
            "met    redis, contended, 1 ms: 0.25 x their best p99 wait (goal: at most 0.33)",
            "met    central, solo, 20 ms: 1.05 round trips for a free lock (goal: at most 1.10)");
  }

  @Test
  void aGoalIsLeftOutUnlessAllItsRivalsRan() throws Exception {
    Results results = Samples.results();
    results.speed().removeIf(speed -> speed.subject() == Subject.SPRING);

    assertThat(Goals.of(results)).extracting(Goal::subject).containsExactly(Subject.CENTRAL);
  }

  @Test
  void readersAndPermitsHaveFiguresAndGoalsOfTheirOwn() throws Exception {
    Results results = Results.empty(Samples.results().setup());
    results.speed().add(speed(Subject.REDIS, Workload.PERMITS, null, 0.925));
    results.speed().add(readers(Subject.REDIS, 6));
    results.speed().add(readers(Subject.REDISSON, 777));
    results.speed().add(readers(Subject.CURATOR, 12));

    assertThat(Goals.of(results).stream().map(Goal::describe))
        .containsExactly(
            "MISSED redis, permits, 1 ms: 92.50 % of the time in use (goal: at least 95.00)",
            "met    redis, readers, 1 ms: 0.50 x the better writer's p99 wait of Redisson and Curator"
                + " (goal: at most 1.00)");
    assertThat(pageOf(results)).contains("Speed: readers", ">777<", "In use, %");
  }

  @Test
  void thePageShowsLossesAndNeedsNoOtherFile() throws Exception {
    String page = pageOf(Samples.results());

    assertThat(page)
        .contains("MISSED", "800 to 950", "Simulated", "not in four leases", "yes, after 8.50")
        .contains("src=\"data:image/svg+xml;base64,")
        .doesNotContainPattern("(src|href)=\"(?!data:|#)");
  }

  @Test
  void textFromTheResultsStaysText() throws Exception {
    assertThat(pageOf(Samples.results()))
        .contains("&lt;script&gt;problem", "&lt;b&gt;machine", "&lt;i&gt;part", "打印机")
        .doesNotContain("<script", "<b>", "<i>");
  }

  @Test
  void aRunThatMeasuredNothingStillHasAPage() throws Exception {
    assertThat(pageOf(Results.empty(Samples.results().setup())))
        .contains("Method")
        .doesNotContain("Goals", "had problems");
  }

  private static Speed readers(Subject subject, double writersP99) {
    return speed(
        subject, Workload.READERS, new Speed.Writer(1, new Speed.Waits(1, writersP99, 999)), null);
  }

  private static Speed speed(
      Subject subject, Workload workload, Speed.Writer writer, Double inUse) {
    Speed.Waits waits = new Speed.Waits(1, 2, 3);
    return new Speed(
        subject, workload, Network.LAN, List.of(1.0), waits, null, 1, 0, 1, 0, 1.0, writer, inUse);
  }

  private String pageOf(Results results) throws IOException {
    new Report(results).write(folder.resolve(Report.NAME));
    return Files.readString(folder.resolve(Report.NAME));
  }
}
