package io.dmutex.redis.internal.driver.lettuce;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.config.Deployment.Shape;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.Borrowed;
import io.dmutex.redis.internal.driver.ClientFields;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.ClientOptions.ReauthenticateBehavior;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.models.partitions.Partitions;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/**
 * Connects as the application's Lettuce client does: with its URIs, credentials, TLS and socket
 * options, address resolvers and Netty customizer. The threads are our own, so the application can
 * neither block them nor shut them down.
 */
public final class BorrowedLettuce extends LettuceDriver {
  private final Function<Endpoint, RedisURI.Builder> uris;

  private BorrowedLettuce(
      AbstractRedisClient lender,
      Function<Endpoint, RedisURI.Builder> uris,
      Intervals intervals,
      DaemonThreads threads) {
    super(
        resourcesLike(lender.getResources()),
        lender.getResources().nettyCustomizer(),
        optionsLike(lender.getOptions()),
        intervals,
        threads);
    this.uris = uris;
  }

  /** Reads a client's settings, or throws {@link IllegalArgumentException}. */
  public static Borrowed from(AbstractRedisClient client) {
    ClientFields.refuseOverrides(
        client, "connect", "connectAsync", "getSocketAddress", "getTopologyRefreshSource");
    if (client instanceof RedisClusterClient) {
      return cluster(client);
    }
    RedisURI uri = ClientFields.read(client, "redisURI", RedisURI.class);
    if (!uri.getSentinels().isEmpty()) {
      return sentinel(client, uri);
    }
    if (uri.getHost() == null && uri.getSocket() == null) {
      throw ClientFields.refusal(
          client, "it was created without a URI, as for a static list of a primary and replicas");
    }
    Deployment deployment = Deployment.borrowed(Shape.SINGLE, List.of(addressOf(uri)), "");
    return borrowed(client, deployment, endpoint -> RedisURI.builder(uri));
  }

  @Override
  RedisURI.Builder uriOf(Endpoint endpoint) {
    return uris.apply(endpoint);
  }

  /** Each sentinel has a URI of its own. The outer one has the settings for the servers. */
  private static Borrowed sentinel(AbstractRedisClient client, RedisURI uri) {
    String master = uri.getSentinelMasterId();
    if (master == null) {
      throw ClientFields.refusal(client, "its URI names sentinels, but no master");
    }
    Map<Address, RedisURI> sentinels = new LinkedHashMap<>();
    uri.getSentinels().forEach(sentinel -> sentinels.putIfAbsent(addressOf(sentinel), sentinel));
    return borrowed(
        client,
        Deployment.borrowed(Shape.SENTINEL, sentinels.keySet(), master),
        endpoint ->
            endpoint.sentinel()
                ? RedisURI.builder(Objects.requireNonNull(sentinels.get(endpoint.address())))
                    .withDatabase(0)
                : redirected(uri, endpoint.address()));
  }

  /** Lettuce uses the settings of the first URI for every node. */
  private static Borrowed cluster(AbstractRedisClient client) {
    List<RedisURI> nodes = new ArrayList<>();
    for (Object seed : ClientFields.read(client, "initialUris", Iterable.class)) {
      nodes.add((RedisURI) seed);
    }
    if (nodes.isEmpty()) {
      throw ClientFields.refusal(client, "it was created without a URI");
    }
    // The seeds may have gone since the client started. The getter would connect.
    ClientFields.find(client, "partitions", Partitions.class)
        .ifPresent(known -> known.forEach(node -> nodes.add(node.getUri())));
    List<Address> addresses = nodes.stream().map(BorrowedLettuce::addressOf).toList();
    return borrowed(
        client,
        Deployment.borrowed(Shape.CLUSTER, addresses, ""),
        endpoint -> redirected(nodes.get(0), endpoint.address()));
  }

  private static Borrowed borrowed(
      AbstractRedisClient client,
      Deployment deployment,
      Function<Endpoint, RedisURI.Builder> uris) {
    return new Borrowed(
        deployment, (intervals, threads) -> new BorrowedLettuce(client, uris, intervals, threads));
  }

  private static RedisURI.Builder redirected(RedisURI settings, Address server) {
    return RedisURI.builder(settings).withHost(server.host()).withPort(server.port());
  }

  private static Address addressOf(RedisURI uri) {
    return uri.getSocket() != null
        ? new Address(uri.getSocket(), 0)
        : new Address(uri.getHost().replaceAll("^\\[|]$", ""), uri.getPort());
  }

  private static ClientResources.Builder resourcesLike(ClientResources theirs) {
    return ClientResources.builder()
        .socketAddressResolver(theirs.socketAddressResolver())
        .addressResolverGroup(theirs.addressResolverGroup());
  }

  private static ClientOptions optionsLike(ClientOptions theirs) {
    // Lettuce can renew a subscription's credentials only in RESP3.
    boolean renews =
        theirs.getReauthenticateBehaviour() == ReauthenticateBehavior.ON_NEW_CREDENTIALS;
    return ClientOptions.builder()
        .sslOptions(theirs.getSslOptions())
        .socketOptions(theirs.getSocketOptions())
        .reauthenticateBehavior(theirs.getReauthenticateBehaviour())
        .protocolVersion(renews ? theirs.getConfiguredProtocolVersion() : ProtocolVersion.RESP2)
        .build();
  }
}
