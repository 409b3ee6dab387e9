package io.dmutex.cli.internal.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads the lists in which Linux shows a process's arguments and environment. */
public final class NulSeparated {
  private NulSeparated() {}

  /** Returns the entries with one character for each byte; none if the file cannot be read. */
  public static List<String> read(Path file) {
    try {
      List<String> entries = List.of(Files.readString(file, ISO_8859_1).split("\0", -1));
      return entries.subList(0, entries.size() - 1);
    } catch (IOException e) {
      return List.of(); // Not Linux, not our process, or it has just ended.
    }
  }
}
