package io.dmutex.examples.printer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The guarded resource. It knows nothing of locks: it only remembers the highest fencing token that
 * it has seen, and refuses a lower one in the same step as the write.
 */
public final class Printer {
  private final Path spool;
  private long highestToken;

  /** Creates a printer that appends to an existing file. */
  public Printer(Path spool) {
    this.spool = spool;
  }

  /** Prints one line, unless a later holder has printed already. */
  public synchronized boolean print(long token, String line) throws IOException {
    if (token < highestToken) {
      return false;
    }
    highestToken = token;
    Files.writeString(spool, line + "\n", UTF_8, APPEND);
    return true;
  }
}
