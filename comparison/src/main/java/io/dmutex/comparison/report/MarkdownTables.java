package io.dmutex.comparison.report;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Rewrites the marked tables of a Markdown page. A mark is a line before the table, such as {@code
 * <!-- table: hot, 1 ms | Grants/s | Limit -->}: the start of a caption in the report, and perhaps
 * the columns to show after the first.
 */
final class MarkdownTables {
  private static final Pattern MARKED =
      Pattern.compile("^(<!-- table:(.+)-->)\\R(?:\\|.*\\R?)*", Pattern.MULTILINE);

  private MarkdownTables() {}

  /** Returns the page with these tables in it. A mark that names none of them is left bare. */
  static String fill(String page, List<Table> tables) {
    return MARKED
        .matcher(page)
        .replaceAll(
            mark -> Matcher.quoteReplacement(mark.group(1) + "\n" + table(mark.group(2), tables)));
  }

  private static String table(String mark, List<Table> tables) {
    List<String> words = Stream.of(mark.split("\\|", -1)).map(String::strip).toList();
    return tables.stream()
        .filter(table -> table.caption().startsWith(words.get(0)))
        .findFirst()
        .map(table -> markdown(table, columns(table, words.subList(1, words.size()))))
        .orElse("");
  }

  private static List<Integer> columns(Table table, List<String> chosen) {
    List<Integer> columns = new ArrayList<>(List.of(0));
    for (String header : chosen.isEmpty() ? table.headers().stream().skip(1).toList() : chosen) {
      if (!table.headers().contains(header)) {
        throw new IllegalArgumentException(
            "The table '%s' has no column '%s', only %s"
                .formatted(table.caption(), header, table.headers()));
      }
      columns.add(table.headers().indexOf(header));
    }
    return columns;
  }

  private static String markdown(Table table, List<Integer> columns) {
    StringBuilder text = new StringBuilder(line(table.headers(), columns));
    text.append("|---|").append((table.prose() ? "---|" : "--:|").repeat(columns.size() - 1));
    text.append('\n');
    table.rows().forEach(row -> text.append(line(row, columns)));
    return text.toString();
  }

  private static String line(List<String> cells, List<Integer> columns) {
    return columns.stream()
        .map(
            column ->
                cells.get(column).replaceAll("[\\\\|<\\[*_`]", "\\\\$0").replaceAll("\\R", " "))
        .collect(Collectors.joining(" | ", "| ", " |\n"));
  }
}
