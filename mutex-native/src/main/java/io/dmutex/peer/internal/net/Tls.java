package io.dmutex.peer.internal.net;

import io.dmutex.spi.Address;
import io.dmutex.spi.MutexUri;
import io.netty.channel.Channel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** TLS for both ends of connections, or none. A member uses one certificate for both. */
final class Tls {
  private static final Tls NONE = new Tls(null, null, false, false);

  private final @Nullable SslContext dialling;
  private final @Nullable SslContext accepting;
  private final boolean verifiesHostname;
  private final boolean mutual;

  private Tls(
      @Nullable SslContext dialling,
      @Nullable SslContext accepting,
      boolean verifiesHostname,
      boolean mutual) {
    this.dialling = dialling;
    this.accepting = accepting;
    this.verifiesHostname = verifiesHostname;
    this.mutual = mutual;
  }

  static Tls fromUri(MutexUri uri, boolean member, boolean hasSecret) {
    File authority = file(uri, "ca-file");
    File certificate = file(uri, "cert-file");
    File key = uri.option("key-file").isPresent() ? file(uri, "key-file") : certificate;
    boolean implied =
        authority != null
            || certificate != null
            || key != null
            || uri.flag("mutual-tls", false)
            || uri.option("verify-hostname").isPresent();
    if (!uri.flag("tls", implied)) {
      require(
          !implied,
          "tls=false contradicts ca-file, cert-file, key-file, mutual-tls and verify-hostname");
      return NONE;
    }
    require(key == null || certificate != null, "key-file needs cert-file");
    require(!member || certificate != null, "A member needs cert-file and key-file for TLS");
    // A server's certificate keeps nobody out, so without a secret the client's must.
    boolean mutual = member && uri.flag("mutual-tls", !hasSecret);
    require(
        !mutual || authority != null,
        "A member needs ca-file to check who connects; or give a secret, without mutual-tls");
    try {
      SslContextBuilder dialling = SslContextBuilder.forClient();
      if (certificate != null) {
        dialling.keyManager(certificate, key);
      }
      SslContext accepting =
          member
              ? build(
                  SslContextBuilder.forServer(certificate, key)
                      .clientAuth(mutual ? ClientAuth.REQUIRE : ClientAuth.NONE),
                  authority)
              : null;
      return new Tls(
          build(dialling, authority), accepting, uri.flag("verify-hostname", true), mutual);
    } catch (SSLException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Cannot set up TLS (files must be PEM, the key unencrypted PKCS#8): " + e.getMessage(),
          e);
    }
  }

  boolean isMutual() {
    return mutual;
  }

  void secureDialled(Channel channel, Address member) {
    if (dialling != null) {
      SslHandler handler = dialling.newHandler(channel.alloc(), member.host(), member.port());
      // Netty 4.1 does not check the name unless told to, and 4.2 does unless told not to.
      SSLParameters parameters = handler.engine().getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm(verifiesHostname ? "HTTPS" : "");
      handler.engine().setSSLParameters(parameters);
      channel.pipeline().addFirst(handler);
    }
  }

  void secureAccepted(Channel channel) {
    if (accepting != null) {
      channel.pipeline().addFirst(accepting.newHandler(channel.alloc()));
    }
  }

  private static SslContext build(SslContextBuilder builder, @Nullable File authority)
      throws SSLException {
    return (authority == null ? builder : builder.trustManager(authority))
        .sslProvider(SslProvider.JDK)
        .build();
  }

  private static @Nullable File file(MutexUri uri, String option) {
    File file = uri.option(option).map(File::new).orElse(null);
    require(
        file == null || (file.isFile() && file.canRead()), "Cannot read " + option + " " + file);
    return file;
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
