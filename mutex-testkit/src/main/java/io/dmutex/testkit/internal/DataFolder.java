package io.dmutex.testkit.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A temporary folder that exists from its first use until it is deleted. */
public final class DataFolder {
  private final String prefix;
  private @Nullable Path path;

  /** Creates nothing yet. */
  public DataFolder(String prefix) {
    this.prefix = prefix;
  }

  /** Returns the folder, which only this user can read. */
  public Path path() throws IOException {
    if (path == null) {
      path = Files.createTempDirectory(prefix);
    }
    return path;
  }

  /** Removes the folder and all that is in it. */
  public void delete() throws IOException {
    if (path != null) {
      deleteWhere(file -> true);
      path = null;
    }
  }

  /** Removes all but the files at the top whose names end so. */
  public void emptyBut(String suffix) throws IOException {
    Path top = path();
    deleteWhere(
        file ->
            !file.equals(top)
                && !(top.equals(file.getParent()) && file.toString().endsWith(suffix)));
  }

  private void deleteWhere(Predicate<Path> doomed) throws IOException {
    try (Stream<Path> files = Files.walk(path())) {
      for (Path file : files.filter(doomed).sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
