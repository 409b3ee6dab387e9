package io.dmutex.redis.internal.driver.lettuce;

import static io.dmutex.redis.internal.driver.lettuce.LettuceConnection.BYTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.config.Login;
import io.dmutex.redis.internal.config.Pace;
import io.dmutex.redis.internal.config.Tls;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.spi.DaemonThreads;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandInterruptedException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.SslVerifyMode;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import io.netty.resolver.DefaultAddressResolverGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A Lettuce client of our own, which neither reconnects nor times commands out. */
public final class OwnedLettuce extends LettuceDriver {
  private final @Nullable Tls tls;
  private final Duration connectTimeout;
  private final ClientResources resources;
  private final RedisClient client;

  private OwnedLettuce(@Nullable Tls tls, Pace pace, DaemonThreads threads) {
    super(pace);
    this.tls = tls;
    connectTimeout = Duration.ofNanos(pace.connectTimeout());
    resources =
        ClientResources.builder()
            .threadFactoryProvider(
                pool -> threads.watching(new DefaultThreadFactory("dmutex-" + pool, true)))
            // It would time every command if Micrometer's libraries were on the class path.
            .commandLatencyRecorder(CommandLatencyRecorder.disabled())
            .addressResolverGroup(DefaultAddressResolverGroup.INSTANCE)
            .build();
    ClientOptions.Builder options =
        ClientOptions.builder()
            .autoReconnect(false)
            .protocolVersion(ProtocolVersion.RESP2)
            .pingBeforeActivateConnection(false)
            .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
            .socketOptions(SocketOptions.builder().connectTimeout(connectTimeout).build());
    if (tls != null) {
      options.sslOptions(SslOptions.builder().sslContext(tls::applyTo).build());
    }
    client = RedisClient.create(resources);
    client.setOptions(options.build());
  }

  /** Creates a client, without connecting. */
  public static Driver create(@Nullable Tls tls, Pace pace, DaemonThreads threads) {
    return new OwnedLettuce(tls, pace, threads);
  }

  @Override
  StatefulConnection<byte[], byte[]> open(Endpoint endpoint) throws IOException {
    return client.connect(BYTES, uriOf(endpoint));
  }

  @Override
  StatefulRedisPubSubConnection<byte[], byte[]> openPubSub(Endpoint endpoint) throws IOException {
    return client.connectPubSub(BYTES, uriOf(endpoint));
  }

  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    try {
      client.shutdown(0, 1, SECONDS);
    } catch (RedisCommandInterruptedException e) {
      interrupted = true;
    } finally {
      // Netty starts an idle executor's thread in order to stop it, so this must precede the join.
      resources.shutdown(0, 1, SECONDS);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private RedisURI uriOf(Endpoint endpoint) throws IOException {
    // Fills the JVM's cache here, so that a slow name server cannot stall the I/O thread.
    InetAddress.getByName(endpoint.address().host());
    Login login = endpoint.login();
    RedisURI.Builder uri =
        RedisURI.Builder.redis(endpoint.address().host(), endpoint.address().port())
            .withDatabase(login.database())
            .withTimeout(connectTimeout.multipliedBy(2));
    if (login.user() != null) {
      uri.withAuthentication(login.user(), Objects.requireNonNullElse(login.password(), ""));
    } else if (login.password() != null) {
      uri.withPassword(login.password().toCharArray());
    }
    if (tls != null) {
      uri.withSsl(true)
          .withVerifyPeer(tls.verifyHostname() ? SslVerifyMode.FULL : SslVerifyMode.CA);
    }
    return uri.build();
  }
}
