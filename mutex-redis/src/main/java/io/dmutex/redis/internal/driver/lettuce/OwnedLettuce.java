package io.dmutex.redis.internal.driver.lettuce;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.config.Login;
import io.dmutex.redis.internal.config.Tls;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.redis.internal.driver.KeepAlive;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.SslVerifyMode;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Connects through Lettuce, with the login and TLS options of a URI. */
public final class OwnedLettuce extends LettuceDriver {
  private final @Nullable Tls tls;

  private OwnedLettuce(@Nullable Tls tls, Intervals intervals, DaemonThreads threads) {
    super(
        ClientResources.builder()
            .socketAddressResolver(new ResolvedHosts())
            .addressResolverGroup(DefaultAddressResolverGroup.INSTANCE),
        new NettyCustomizer() {},
        optionsFor(tls),
        intervals,
        threads);
    this.tls = tls;
  }

  /** Creates a client, without connecting. */
  public static Driver create(@Nullable Tls tls, Intervals intervals, DaemonThreads threads) {
    return new OwnedLettuce(tls, intervals, threads);
  }

  @Override
  RedisURI.Builder uriOf(Endpoint endpoint) throws IOException {
    Login login = endpoint.login();
    RedisURI.Builder uri =
        RedisURI.Builder.redis(ResolvedHosts.hostOf(endpoint), endpoint.address().port())
            .withDatabase(login.database());
    if (login.clientName() != null) {
      uri.withClientName(login.clientName());
    }
    if (login.user() != null) {
      uri.withAuthentication(login.user(), login.currentPassword());
    } else if (login.password() != null) {
      uri.withPassword(login.currentPassword().toCharArray());
    }
    if (tls != null) {
      uri.withSsl(true)
          .withVerifyPeer(tls.verifyHostname() ? SslVerifyMode.FULL : SslVerifyMode.CA);
    }
    return uri;
  }

  private static ClientOptions optionsFor(@Nullable Tls tls) {
    ClientOptions.Builder options = ClientOptions.builder().protocolVersion(ProtocolVersion.RESP2);
    options.socketOptions(keepingAlive().build());
    if (tls != null) {
      options.sslOptions(SslOptions.builder().sslContext(tls::applyTo).build());
    }
    return options.build();
  }

  private static SocketOptions.Builder keepingAlive() {
    if (!KeepAlive.isAdjustable()) {
      return SocketOptions.builder().keepAlive(true);
    }
    return SocketOptions.builder()
        .keepAlive(
            SocketOptions.KeepAliveOptions.builder()
                .enable()
                .idle(KeepAlive.INTERVAL)
                .interval(KeepAlive.INTERVAL)
                .count(KeepAlive.PROBES)
                .build());
  }
}
