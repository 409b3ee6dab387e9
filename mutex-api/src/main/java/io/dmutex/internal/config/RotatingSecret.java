package io.dmutex.internal.config;

import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A password or secret of a URI. One that lies in a file may change while the client runs. */
public final class RotatingSecret {
  private static final Logger LOG = LoggerFactory.getLogger(RotatingSecret.class);

  private final String option;
  private final @Nullable String file;
  private String last;
  private boolean warned;

  private RotatingSecret(String option, @Nullable String file, String first) {
    this.option = option;
    this.file = file;
    last = first;
  }

  /** Returns a secret that never changes. */
  public static RotatingSecret fixed(String secret) {
    return new RotatingSecret("", null, secret);
  }

  /** Reads the file a first time, or throws {@link IllegalArgumentException} with the cause. */
  static RotatingSecret inFile(String option, String file) {
    String first = read(option, file);
    // A pipe, such as a shell's <(command), can be read only once.
    return Files.isRegularFile(Path.of(file))
        ? new RotatingSecret(option, file, first)
        : fixed(first);
  }

  /**
   * Returns the secret for a new connection. It reads the file, and so may block. While the file is
   * missing or empty, as in the middle of its replacement, the last secret stands.
   */
  public synchronized String current() {
    if (file != null) {
      try {
        last = read(option, file);
        warned = false;
      } catch (IllegalArgumentException e) {
        if (!warned) {
          LOG.warn("{}. Its last content stays in use", e.getMessage());
        }
        warned = true;
      }
    }
    return last;
  }

  private static String read(String option, String file) {
    String secret = OptionFiles.read(option, file).strip();
    if (secret.isEmpty()) {
      throw new IllegalArgumentException("The " + option + " is empty: " + file);
    }
    return secret;
  }
}
