package io.dmutex.comparison.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.RoundTrip;
import io.dmutex.comparison.results.Samples;
import io.dmutex.comparison.results.Speed;
import io.dmutex.comparison.subject.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTest {
  @TempDir Path folder;

  @Test
  void thePageOpensWithTheTextbookTheMeasurementsAndTheChoice() throws Exception {
    assertThat(pageOf(Samples.results()))
        .containsSubsequence(
            ">What textbooks say<",
            ">Round trips to a free lock, at 20 ms</td><td>1.05<",
            ">Choose<",
            ">Grants a second (limit), 1 ms<");
  }

  @ParameterizedTest
  @CsvSource({
    "REDIS, SOLO, 250",
    "CENTRAL, FRESH, 500",
    "TOKEN_RING, SOLO, 125",
    "CURATOR, SPREAD, 8000",
    "REDIS, CONTENDED, 476",
    "CENTRAL, CONTENDED, 541",
    "TOKEN_RING, CONTENDED, 909",
    "REDIS, HOT, 4444",
    "REDISSON, HOT, 476",
    "REDIS, HOT_1MS, 889",
    "REDIS, READERS, 1667",
    "REDIS, PERMITS, 96"
  })
  void aLimitFollowsFromTheMeasuredRoundTrip(Subject subject, Workload workload, long limit)
      throws Exception {
    Results results = Results.empty(Samples.results().setup());
    results.roundTrips().add(new RoundTrip(Network.LAN, 2, 1));
    Speed speed = speed(subject, workload, new Speed.Writer(1, new Speed.Waits(1, 2, 3)), 1.0);

    assertThat(Math.round(PhysicalLimit.of(speed, results))).isEqualTo(limit);
  }

  @Test
  void onlyTheMarkedTablesOfAPageAreRewritten() {
    Table table = Table.of("Prices in $", "Item", "Old", "New");
    table.add("a|<b>", 1, "$2");
    String rest = "\n| by hand |\n\n<!-- table: Not measured -->\n";
    String page = "<!-- table: Prices | New -->\n| stale |\n" + rest + "| stale |\n";

    assertThat(MarkdownTables.fill(page, List.of(table)))
        .isEqualTo(
            "<!-- table: Prices | New -->\n| Item | New |\n|---|--:|\n| a\\|\\<b> | $2 |\n" + rest);
    assertThatThrownBy(() -> MarkdownTables.fill("<!-- table: Prices | Tax -->\n", List.of(table)))
        .hasMessageContaining("no column 'Tax'");
  }

  @Test
  void readersAndPermitsHaveFiguresOfTheirOwn() throws Exception {
    Results results = Results.empty(Samples.results().setup());
    results.speed().add(speed(Subject.REDIS, Workload.PERMITS, null, 0.925));
    results.speed().add(readers(Subject.REDIS, 6));
    results.speed().add(readers(Subject.REDISSON, 777));
    results.speed().add(readers(Subject.CURATOR, 12));

    assertThat(pageOf(results)).contains("Speed: readers", ">777<", "In use, %", ">92.5<");
  }

  @Test
  void thePageShowsLossesAndNeedsNoOtherFile() throws Exception {
    String page = pageOf(Samples.results());

    assertThat(page)
        .contains("800 to 950", "Simulated", "not in four leases", "yes, after 8.50")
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
        .doesNotContain("What was measured", "had problems");
  }

  private static Speed readers(Subject subject, double writersP99) {
    return speed(
        subject, Workload.READERS, new Speed.Writer(1, new Speed.Waits(1, writersP99, 999)), null);
  }

  private static Speed speed(
      Subject subject, Workload workload, Speed.Writer writer, Double inUse) {
    Speed.Waits waits = new Speed.Waits(1, 2, 3);
    return new Speed(
        subject,
        workload,
        Network.LAN,
        List.of(1.0),
        waits,
        new Speed.Contention(1, 1, 1),
        1,
        0,
        1,
        0,
        1.0,
        writer,
        inUse);
  }

  private String pageOf(Results results) throws IOException {
    new Report(results).write(folder.resolve(Report.NAME));
    return Files.readString(folder.resolve(Report.NAME));
  }
}
