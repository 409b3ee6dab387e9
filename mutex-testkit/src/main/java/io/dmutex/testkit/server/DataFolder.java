package io.dmutex.testkit.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A temporary folder that exists from its first use until it is deleted. */
final class DataFolder {
  private final String prefix;
  private @Nullable Path path;

  DataFolder(String prefix) {
    this.prefix = prefix;
  }

  Path path() throws IOException {
    if (path == null) {
      path = Files.createTempDirectory(prefix);
    }
    return path;
  }

  void delete() throws IOException {
    if (path == null) {
      return;
    }
    try (Stream<Path> files = Files.walk(path)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
    path = null;
  }
}
