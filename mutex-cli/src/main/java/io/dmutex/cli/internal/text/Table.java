package io.dmutex.cli.internal.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows in aligned columns. Cells are escaped and never wrapped, so a row is always one line. */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  /** Adds a row, which has as many cells as the others. */
  public void add(String... cells) {
    rows.add(Arrays.stream(cells).map(Output::escape).toList());
  }

  /** Returns the lines, each ended. */
  @Override
  public String toString() {
    int[] widths = new int[rows.isEmpty() ? 0 : rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, column -> Math.max(widths[column], width(row.get(column))));
    }
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        String cell = row.get(column);
        text.append(cell);
        text.append(
            column == widths.length - 1 ? "\n" : " ".repeat(widths[column] - width(cell) + 2));
      }
    }
    return text.toString();
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
