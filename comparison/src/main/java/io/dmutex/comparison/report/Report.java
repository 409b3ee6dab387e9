package io.dmutex.comparison.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.samskivert.mustache.Mustache;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.results.Results;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The page: one file, with no script and nothing to fetch. The template escapes all text. */
public final class Report {
  /** The file's name. */
  public static final String NAME = "report.html";

  private final Results results;
  private final List<Section> sections;

  /** Draws the results. */
  public Report(Results results) {
    this.results = results;
    List<Section> all = new ArrayList<>();
    all.add(TextbookSection.of(results));
    all.add(ChoiceSection.of());
    all.add(SpeedSections.summary(results));
    Stream.of(
            Workload.HOT,
            Workload.HOT_1MS,
            Workload.CONTENDED,
            Workload.SOLO,
            Workload.FRESH,
            Workload.SPREAD,
            Workload.READERS,
            Workload.PERMITS,
            Workload.SOLO_SHARED,
            Workload.SOLO_PERMIT,
            Workload.OLD_SNAPSHOT)
        .forEach(workload -> all.add(SpeedSections.workload(results, workload)));
    all.add(MessageSection.of(results));
    all.add(FailureSection.of(results));
    all.add(ScaleSection.of(results));
    all.add(MethodSection.code(results));
    all.add(MethodSection.of(results));
    sections = all.stream().filter(section -> !section.tables().isEmpty()).toList();
  }

  /** Writes the page. */
  public void write(Path file) throws IOException {
    try (Reader template =
        new InputStreamReader(
            requireNonNull(Report.class.getResourceAsStream("report.mustache")), UTF_8)) {
      Map<String, Object> page =
          Map.of(
              "setup", results.setup(),
              "problems", results.problems(),
              "hasProblems", !results.problems().isEmpty(),
              "sections", sections);
      Files.writeString(
          file, Mustache.compiler().emptyStringIsFalse(true).compile(template).execute(page));
    }
  }

  /** Rewrites the tables that a Markdown page has marked as this report's. */
  public void fillTables(Path page) throws IOException {
    List<Table> tables = sections.stream().flatMap(section -> section.tables().stream()).toList();
    Files.writeString(page, MarkdownTables.fill(Files.readString(page), tables));
  }

  /** Writes each chart to that folder, as SVG. */
  public void writeCharts(Path folder) throws IOException {
    for (Section section : sections) {
      for (Chart chart : section.charts()) {
        Files.writeString(folder.resolve(chart.name() + ".svg"), chart.svg());
      }
    }
  }
}
