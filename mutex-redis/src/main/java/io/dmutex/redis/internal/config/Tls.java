package io.dmutex.redis.internal.config;

import io.dmutex.spi.MutexUri;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A URI's TLS options. The files are PEM, and are read for each connection, so they can rotate. */
public record Tls(
    @Nullable File caFile,
    @Nullable File certFile,
    @Nullable File keyFile,
    boolean verifyHostname) {
  static final List<String> OPTIONS =
      List.of("tls", "ca-file", "cert-file", "key-file", "verify-hostname");

  /** Reads the options, and proves the files readable. Any of them turns TLS on. */
  static Optional<Tls> from(MutexUri uri, boolean schemeAsksForIt) {
    File certFile = file(uri, "cert-file");
    File keyFile = file(uri, "key-file");
    if (keyFile != null && certFile == null) {
      throw new IllegalArgumentException("key-file needs cert-file");
    }
    Tls tls =
        new Tls(
            file(uri, "ca-file"),
            certFile,
            keyFile == null ? certFile : keyFile,
            uri.flag("verify-hostname", true));
    boolean implied =
        schemeAsksForIt
            || tls.caFile != null
            || certFile != null
            || uri.option("verify-hostname").isPresent();
    if (!uri.flag("tls", implied)) {
      if (implied) {
        throw new IllegalArgumentException("The URI has tls=false, but also asks for TLS");
      }
      return Optional.empty();
    }
    try {
      tls.context();
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "ca-file and cert-file must be PEM certificates, and key-file an unencrypted PKCS #8 key"
              + " (\"BEGIN PRIVATE KEY\"): "
              + e.getMessage());
    }
    return Optional.of(tls);
  }

  /** Adds the certificates to a context under construction. */
  public void applyTo(SslContextBuilder builder) {
    if (caFile != null) {
      builder.trustManager(caFile);
    }
    if (certFile != null) {
      builder.keyManager(certFile, keyFile);
    }
  }

  /** Returns a context with the certificates. */
  public SSLContext context() throws GeneralSecurityException {
    SslContextBuilder builder = SslContextBuilder.forClient().sslProvider(SslProvider.JDK);
    applyTo(builder);
    try {
      return ((JdkSslContext) builder.build()).context();
    } catch (SSLException e) {
      throw new GeneralSecurityException(e.getMessage(), e);
    }
  }

  private static @Nullable File file(MutexUri uri, String option) {
    File file = uri.option(option).map(File::new).orElse(null);
    if (file != null && !(file.isFile() && file.canRead())) {
      throw new IllegalArgumentException(option + " names no readable file: " + file);
    }
    return file;
  }
}
