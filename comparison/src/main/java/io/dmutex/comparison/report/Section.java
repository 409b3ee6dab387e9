package io.dmutex.comparison.report;

import java.util.List;

/** A part of the page. One whose tables are all empty is left out. */
record Section(String title, List<String> paragraphs, List<Chart> charts, List<Table> tables) {
  Section {
    tables = tables.stream().filter(table -> !table.rows().isEmpty()).toList();
  }
}
