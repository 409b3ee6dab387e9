package io.dmutex.peer.internal.net;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.config.RotatingTls;
import io.dmutex.internal.config.TlsOptions;
import io.netty.channel.Channel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** TLS for both ends of connections, or none. A member uses one certificate for both. */
final class Tls {
  private static final Tls NONE = new Tls(null, null, false, false);

  private final @Nullable RotatingTls<SslContext> dialling;
  private final @Nullable RotatingTls<SslContext> accepting;
  private final boolean verifiesHostname;
  private final boolean mutual;

  private Tls(
      @Nullable RotatingTls<SslContext> dialling,
      @Nullable RotatingTls<SslContext> accepting,
      boolean verifiesHostname,
      boolean mutual) {
    this.dialling = dialling;
    this.accepting = accepting;
    this.verifiesHostname = verifiesHostname;
    this.mutual = mutual;
  }

  static Tls fromUri(MutexUri uri, boolean member, boolean hasSecret) {
    TlsOptions options =
        TlsOptions.from(uri, uri.flag("mutual-tls", false) ? "mutual-tls" : null).orElse(null);
    if (options == null) {
      return NONE;
    }
    File authority = options.caFile();
    File certificate = options.certFile();
    File key = options.keyFile();
    require(!member || certificate != null, "A member needs cert-file and key-file for TLS");
    // A server's certificate keeps nobody out, so without a secret the client's must.
    boolean mutual = member && uri.flag("mutual-tls", !hasSecret);
    require(
        !mutual || authority != null,
        "A member needs ca-file to check who connects; or give a secret, without mutual-tls");
    ClientAuth clientAuth = mutual ? ClientAuth.REQUIRE : ClientAuth.NONE;
    return new Tls(
        contexts(options, () -> SslContextBuilder.forClient().keyManager(certificate, key)),
        member
            ? contexts(
                options, () -> SslContextBuilder.forServer(certificate, key).clientAuth(clientAuth))
            : null,
        options.verifyHostname(),
        mutual);
  }

  boolean isMutual() {
    return mutual;
  }

  void secureDialled(Channel channel, Address member) {
    if (dialling != null) {
      SslHandler handler =
          dialling.current().newHandler(channel.alloc(), member.host(), member.port());
      // Netty 4.1 does not check the name unless told to, and 4.2 does unless told not to.
      SSLParameters parameters = handler.engine().getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm(verifiesHostname ? "HTTPS" : "");
      handler.engine().setSSLParameters(parameters);
      channel.pipeline().addFirst(handler);
    }
  }

  void secureAccepted(Channel channel) {
    if (accepting != null) {
      channel.pipeline().addFirst(accepting.current().newHandler(channel.alloc()));
    }
  }

  private static RotatingTls<SslContext> contexts(
      TlsOptions options, Supplier<SslContextBuilder> builders) {
    return new RotatingTls<>(
        options,
        () -> {
          try {
            SslContextBuilder builder = builders.get().sslProvider(SslProvider.JDK);
            File authority = options.caFile();
            return (authority == null ? builder : builder.trustManager(authority)).build();
          } catch (SSLException | IllegalArgumentException e) {
            throw TlsOptions.unusable(e);
          }
        });
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
