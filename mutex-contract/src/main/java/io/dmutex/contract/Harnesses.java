package io.dmutex.contract;

import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.RedisTopology;
import io.dmutex.testkit.server.RedlockServers;
import io.dmutex.testkit.server.Route;
import io.dmutex.testkit.server.TestServer;
import io.dmutex.testkit.server.Topology;
import io.dmutex.testkit.server.ZooKeeperEnsemble;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Ready harnesses. Each takes over the servers that it is given, and closes them. Its {@code
 * options} are added to every URI, as in {@code client=jedis}, and may be empty.
 */
public final class Harnesses {
  private static final Duration REDIS_LEASE = Duration.ofSeconds(3);

  /** ZooKeeper's client sleeps up to a second before it reconnects, which a hold must outlast. */
  private static final Duration ZOOKEEPER_LEASE = Duration.ofSeconds(5);

  private Harnesses() {}

  /** For one Redis server. */
  public static Harness of(RedisServer server, String options) {
    return new ServerHarness(
        () -> site(server, options),
        REDIS_LEASE,
        Set.of(),
        server::restart,
        server::restartEmpty,
        () -> keys(List.of(server)),
        server::close);
  }

  /** For a primary with replicas, Sentinel, Cluster or Redlock. */
  public static Harness of(RedisTopology topology, String options) {
    return new ServerHarness(
        () -> site(topology, options),
        REDIS_LEASE,
        topology instanceof RedlockServers ? Set.of(Exemption.REDLOCK) : Set.of(),
        topology::restart,
        topology::restartEmpty,
        () -> keys(topology.primaries()),
        topology::close);
  }

  /** For one ZooKeeper server. */
  public static Harness of(ZooKeeperServer server, String options) {
    return new ServerHarness(
        () -> site(server, options),
        ZOOKEEPER_LEASE,
        Set.of(),
        server::restart,
        server::restartEmpty,
        server::nodes,
        server::close);
  }

  /** For a ZooKeeper ensemble. */
  public static Harness of(ZooKeeperEnsemble ensemble, String options) {
    return new ServerHarness(
        () -> site(ensemble, options),
        ZOOKEEPER_LEASE,
        Set.of(),
        ensemble::restart,
        ensemble::restartEmpty,
        () -> ensemble.leader().nodes(),
        ensemble::close);
  }

  private static Site site(TestServer server, String options) {
    FaultProxy proxy = server.newProxy();
    return Site.proxied(
        Uris.with(server.uri(proxy), options), Uris.with(server.uri(), options), List.of(proxy));
  }

  private static Site site(Topology<?> topology, String options) {
    Route route = topology.newRoute();
    return Site.proxied(
        Uris.with(route.uri(), options), Uris.with(topology.uri(), options), route.proxies());
  }

  private static List<String> keys(List<RedisServer> servers) {
    return servers.stream().flatMap(server -> server.command("KEYS", "*").stream()).toList();
  }

  private record ServerHarness(
      Supplier<Site> sites,
      Duration lease,
      Set<Exemption> exemptions,
      Runnable onRestart,
      Runnable onRestartEmpty,
      Supplier<List<String>> items,
      Runnable onClose)
      implements Harness {
    @Override
    public Site newSite() {
      return sites.get();
    }

    @Override
    public void restart() {
      onRestart.run();
    }

    @Override
    public void restartEmpty() {
      onRestartEmpty.run();
    }

    @Override
    public List<String> stored() {
      return items.get();
    }

    @Override
    public void close() {
      onClose.run();
    }
  }
}
