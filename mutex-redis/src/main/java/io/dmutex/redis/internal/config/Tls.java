package io.dmutex.redis.internal.config;

import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.config.TlsOptions;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.security.GeneralSecurityException;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;

/** Makes TLS contexts from a URI's options. The files are read for each, so they can rotate. */
public record Tls(TlsOptions options) {
  /** Reads the options, and proves the files usable. Empty if TLS is off. */
  static Optional<Tls> from(MutexUri uri, boolean schemeAsksForIt) {
    Optional<Tls> tls =
        TlsOptions.from(uri, schemeAsksForIt ? uri.scheme() + "://" : null).map(Tls::new);
    try {
      if (tls.isPresent()) {
        tls.get().context();
      }
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw TlsOptions.unusable(e);
    }
    return tls;
  }

  /** Tells whether a server's certificate must name its host. */
  public boolean verifyHostname() {
    return options.verifyHostname();
  }

  /** Adds the certificates to a context under construction. */
  public void applyTo(SslContextBuilder builder) {
    if (options.caFile() != null) {
      builder.trustManager(options.caFile());
    }
    if (options.certFile() != null) {
      builder.keyManager(options.certFile(), options.keyFile());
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
}
