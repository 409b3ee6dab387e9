package io.dmutex.examples.printer.demo;

import static java.util.stream.Collectors.groupingBy;

import io.dmutex.examples.printer.Document;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What was printed, judged from the spool's lines alone. */
record Spool(List<String> lines) {
  int pages() {
    return linesByDocument().size();
  }

  /**
   * Counts the pages that have another's lines among theirs, or that stop short.
   *
   * @param interrupted those whose workstation was killed or frozen, which may stop short
   */
  long garbled(Set<Document> interrupted) {
    return linesByDocument().entrySet().stream()
        .filter(page -> !isClean(page.getKey(), page.getValue(), interrupted))
        .count();
  }

  private boolean isClean(Document document, List<String> printed, Set<Document> interrupted) {
    List<String> whole = document.lines();
    boolean complete =
        interrupted.contains(document)
            ? Collections.indexOfSubList(whole, printed) == 0
            : printed.equals(whole);
    return complete && Collections.indexOfSubList(lines, printed) >= 0;
  }

  private Map<Document, List<String>> linesByDocument() {
    return lines.stream().collect(groupingBy(Document::of));
  }
}
