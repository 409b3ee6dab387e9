package io.dmutex.internal.config;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A library's TLS context, made anew whenever the files of the {@link TlsOptions} have changed.
 *
 * @param <T> the context's type
 */
public final class RotatingTls<T> {
  private static final Logger LOG = LoggerFactory.getLogger(RotatingTls.class);

  private final TlsOptions options;
  private final Supplier<T> build;
  private List<Integer> builtFrom;
  private T last;
  private boolean warned;

  /**
   * Builds the first context.
   *
   * @param build reads the files, or throws {@link IllegalArgumentException}
   */
  public RotatingTls(TlsOptions options, Supplier<T> build) {
    this.options = options;
    this.build = build;
    builtFrom = fingerprints(options);
    last = build.get();
  }

  /**
   * Returns the context for a new connection. It reads the files, and so may block. While they are
   * of no use, as in the middle of their replacement, the last context stands.
   */
  public synchronized T current() {
    try {
      List<Integer> found = fingerprints(options);
      if (!found.equals(builtFrom)) {
        builtFrom = found;
        last = build.get();
        warned = false;
      }
    } catch (IllegalArgumentException e) {
      if (!warned) {
        LOG.warn("The last usable TLS files stay in use: {}", e.getMessage());
      }
      warned = true;
    }
    return last;
  }

  private static List<Integer> fingerprints(TlsOptions options) {
    return Stream.of(options.caFile(), options.certFile(), options.keyFile())
        .filter(Objects::nonNull)
        .map(RotatingTls::fingerprint)
        .toList();
  }

  /** Of the content, since a copy can keep the time and size of the file that it replaces. */
  private static int fingerprint(File file) {
    try {
      return Arrays.hashCode(Files.readAllBytes(file.toPath()));
    } catch (IOException e) {
      throw new IllegalArgumentException(file + " cannot be read", e);
    }
  }
}
