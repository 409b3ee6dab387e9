package io.dmutex.internal.config;

import java.io.File;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A URI's TLS options, which mean the same on every backend. The files are PEM. Each backend hands
 * them to its own network library.
 *
 * @param caFile the certificates to trust; null for the JVM's trust store
 * @param keyFile the key of {@code certFile}; the same file unless the URI names another
 */
public record TlsOptions(
    @Nullable File caFile,
    @Nullable File certFile,
    @Nullable File keyFile,
    boolean verifyHostname) {
  /** The options' names. */
  public static final List<String> OPTIONS =
      List.of("tls", "ca-file", "cert-file", "key-file", "verify-hostname");

  /**
   * Reads the options, and proves the files readable. Any of them turns TLS on.
   *
   * @param askedForBy what else in the URI asks for TLS, such as its scheme; or null
   * @return empty if TLS is off
   */
  public static Optional<TlsOptions> from(MutexUri uri, @Nullable String askedForBy) {
    String implying =
        OPTIONS.stream()
            .filter(option -> !option.equals("tls") && uri.option(option).isPresent())
            .findFirst()
            .orElse(askedForBy);
    if (!uri.flag("tls", implying != null)) {
      if (implying != null) {
        throw new IllegalArgumentException(
            "The URI has tls=false, but " + implying + " asks for TLS");
      }
      return Optional.empty();
    }
    File certFile = file(uri, "cert-file");
    File keyFile = file(uri, "key-file");
    if (keyFile != null && certFile == null) {
      throw new IllegalArgumentException("key-file needs cert-file");
    }
    return Optional.of(
        new TlsOptions(
            file(uri, "ca-file"),
            certFile,
            keyFile == null ? certFile : keyFile,
            uri.flag("verify-hostname", true)));
  }

  /** Returns the refusal for files from which a library could not make a context. */
  public static IllegalArgumentException unusable(Exception cause) {
    return new IllegalArgumentException(
        "ca-file and cert-file must be PEM certificates, and key-file an unencrypted PKCS #8 key"
            + " (\"BEGIN PRIVATE KEY\"; \"openssl pkcs8 -topk8 -nocrypt\" converts other forms): "
            + cause.getMessage(),
        cause);
  }

  private static @Nullable File file(MutexUri uri, String option) {
    uri.option(option).ifPresent(path -> OptionFiles.requireExisting(option, path));
    File file = uri.option(option).map(File::new).orElse(null);
    if (file != null && !(file.isFile() && file.canRead())) {
      throw new IllegalArgumentException(option + " names no readable file: " + file);
    }
    return file;
  }
}
