package io.dmutex.examples.printer;

import java.util.List;
import java.util.stream.IntStream;

/** A page of several lines, each of which names the document, so that a mix-up shows. */
public record Document(String title) {
  private static final List<String> BODY =
      List.of(
          "+------------------------+",
          "| One page at a time:    |",
          "| take the lock, print,  |",
          "| and give it back.      |",
          "+------------------------+");

  /** Returns the document that a printed line belongs to. */
  public static Document of(String line) {
    return new Document(line.split(" ", 2)[0]);
  }

  /** Returns the lines to print. */
  public List<String> lines() {
    return IntStream.range(0, BODY.size())
        .mapToObj(i -> "%-5s %d/%d  %s".formatted(title, i + 1, BODY.size(), BODY.get(i)))
        .toList();
  }
}
