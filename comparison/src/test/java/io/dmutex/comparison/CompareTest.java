package io.dmutex.comparison;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.comparison.report.Report;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.ResultsFile;
import io.dmutex.comparison.results.Samples;
import io.dmutex.comparison.results.Speed;
import io.dmutex.comparison.subject.Subject;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompareTest {
  @TempDir Path folder;
  private final StringWriter output = new StringWriter();

  @Test
  void measuresTheChosenSubjectsInRealJvmsAndDrawsThemAgain() throws Exception {
    int exit =
        compare(
            "--subjects=Redis_Jedis, TEXTBOOK",
            "--workloads=solo",
            "--networks=1 ms",
            "--rounds=2",
            "--round-time=50ms",
            "--warm-up=0s");

    assertThat(exit).as(output.toString()).isZero();
    Results results = ResultsFile.read(folder);
    assertThat(results.speed())
        .extracting(Speed::subject)
        .containsExactly(Subject.REDIS_JEDIS, Subject.TEXTBOOK);
    assertThat(results.speed())
        .allSatisfy(
            speed -> {
              assertThat(speed.grantsPerSecond()).hasSize(2);
              assertThat(speed.waitMillis().p50()).as("a delayed wait").isGreaterThan(0.5);
            });

    String page = Files.readString(folder.resolve(Report.NAME));
    Files.delete(folder.resolve(Report.NAME));
    Path manual = Files.writeString(folder.resolve("page.md"), "<!-- table: solo, 1 ms -->\n");
    assertThat(
            compare(
                "--redraw=" + folder, "--charts=" + folder.resolve("svg"), "--tables=" + manual))
        .isZero();
    assertThat(manual).content().contains("| Textbook Redis | ");
    assertThat(Files.readString(folder.resolve(Report.NAME))).isEqualTo(page);
    assertThat(folder.resolve("svg/solo-1ms.svg")).content().contains("Textbook Redis");
  }

  @Test
  void resultsWithProblemsFail() throws Exception {
    assertThat(compare("--redraw=" + Samples.file())).isEqualTo(1);
    assertThat(output.toString()).contains("PROBLEM");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --subjects=etcd                     | is not one of [central,
          --networks=5ms                      | [loopback, 1ms, 20ms]
          --rounds=0                          | from 1 to 100
          --round-time=3                      | with a unit
          --redis=rediss://:hunter2@127.0.0.1 | plain redis://
          --tables=no-such-page.md            | There is no file
          --redraw=no-such-file.json          | There is no file
          """)
  void badUsageIsExplained(String flag, String explanation) {
    assertThat(compare(flag)).isEqualTo(2);
    assertThat(output.toString()).contains(explanation).doesNotContain("hunter2", "\tat ");
  }

  private int compare(String... flags) {
    PrintWriter writer = new PrintWriter(output);
    return Compare.commandLine()
        .setOut(writer)
        .setErr(writer)
        .execute(
            Stream.concat(Stream.of("--out=" + folder), Stream.of(flags)).toArray(String[]::new));
  }
}
