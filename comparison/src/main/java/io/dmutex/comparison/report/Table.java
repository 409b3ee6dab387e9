package io.dmutex.comparison.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table of plain text whose first column names the rows.
 *
 * @param prose whether its cells are sentences and not figures
 */
record Table(String caption, List<String> headers, List<List<String>> rows, boolean prose) {
  /** What a cell shows when there is nothing to measure, or it was not measured. */
  static final String NONE = "–";

  static Table of(String caption, String... headers) {
    return new Table(caption, List.of(headers), new ArrayList<>(), /* prose= */ false);
  }

  static Table ofProse(String caption, String... headers) {
    return new Table(caption, List.of(headers), new ArrayList<>(), /* prose= */ true);
  }

  /** Adds a row, unless none of its cells has a figure. */
  void addIfMeasured(String name, List<Optional<String>> cells) {
    if (cells.stream().anyMatch(Optional::isPresent)) {
      rows.add(
          Stream.concat(Stream.of(name), cells.stream().map(one -> one.orElse(NONE))).toList());
    }
  }

  void add(Object... cells) {
    rows.add(Stream.of(cells).map(String::valueOf).toList());
  }

  /** Writes three significant digits, or all those before the point. */
  static String number(@Nullable Double value) {
    if (value == null) {
      return NONE;
    }
    double size = Math.abs(value);
    String format =
        size >= 99.95 ? "%,.0f" : size >= 9.995 ? "%.1f" : size >= 0.1 ? "%.2f" : "%.3f";
    return String.format(Locale.ROOT, format, value);
  }

  static String count(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }
}
