package io.dmutex.testkit.server;

import io.dmutex.testkit.internal.Uris;
import java.util.List;
import java.util.function.Function;

/** A Redis primary, its replicas and three sentinels, which give a primary up after two seconds. */
public final class RedisSentinel extends RedisTopology {
  /** The name under which the sentinels know the primary. */
  public static final String MASTER = "locks";

  private static final int SENTINELS = 3;

  private final int storeCount;

  private RedisSentinel(int replicas) {
    storeCount = 1 + replicas;
  }

  /** Starts it with two replicas, and waits until the sentinels could fail over. */
  public static RedisSentinel start() {
    return start(2, RedisServer.builder());
  }

  /** Does the same, with these settings on every store. Sentinels share the password and TLS. */
  public static RedisSentinel start(int replicas, RedisServer.Builder settings) {
    RedisSentinel topology = new RedisSentinel(replicas);
    topology.form(
        () -> {
          topology.addReplicated(settings, replicas);
          topology.addSentinels(settings);
        });
    return topology;
  }

  /** Returns the sentinels, which are the last of {@link #servers()}. */
  public List<RedisServer> sentinels() {
    return servers().subList(storeCount, servers().size());
  }

  /** Returns the server that the first running sentinel calls the primary. */
  public RedisServer primary() {
    return primaryAccordingTo(firstSentinel());
  }

  /** Kills the primary, waits until the sentinels have promoted a replica, and returns that. */
  public RedisServer failOver() {
    RedisServer old = primary();
    old.kill();
    return awaitSuccessorOf(old);
  }

  /** Has a sentinel promote a replica while the primary lives, and returns the new primary. */
  public RedisServer switchOver() {
    RedisServer old = primary();
    await(
        "a sentinel begins to fail over",
        () -> !firstSentinel().command("SENTINEL", "FAILOVER", MASTER).isEmpty());
    return awaitSuccessorOf(old);
  }

  /** Waits until all running sentinels name the same other primary, and returns it. */
  public RedisServer awaitSuccessorOf(RedisServer old) {
    await("a replica is promoted", () -> sentinelsAgree() && !primary().equals(old));
    return primary();
  }

  @Override
  List<RedisServer> stores() {
    return servers().subList(0, Math.min(storeCount, servers().size()));
  }

  @Override
  String uriWith(Function<TestServer, String> address) {
    String uri = access().uri("redis-sentinel", "rediss-sentinel", addresses(sentinels(), address));
    String password = access().password();
    String login = password == null ? "" : "&sentinel-password=" + Uris.escape(password);
    return withAddressMap(Uris.with(uri, "master=" + MASTER + login), address);
  }

  @Override
  boolean isReady() {
    return sentinelsAgree()
        && primaries().equals(List.of(primary()))
        && replicasAreLinked()
        && awake(sentinels()).stream().allMatch(this::knowsEveryone);
  }

  private void addSentinels(RedisServer.Builder settings) {
    RedisServer primary = servers().get(0);
    RedisServer.Builder sentinel =
        settings
            .sentinel()
            .directive(
                "sentinel", "monitor", MASTER, primary.host(), String.valueOf(primary.port()), "2")
            .directive("sentinel", "down-after-milliseconds", MASTER, "2000")
            // After a split vote, sentinels wait twice this long.
            .directive("sentinel", "failover-timeout", MASTER, "4000")
            .directive("sentinel", "parallel-syncs", MASTER, String.valueOf(storeCount));
    String password = access().password();
    if (password != null) {
      sentinel.directive("sentinel", "auth-pass", MASTER, password);
    }
    for (int i = 0; i < SENTINELS; i++) {
      add(sentinel.start());
    }
  }

  private boolean knowsEveryone(RedisServer sentinel) {
    List<String> facts = sentinel.command("SENTINEL", "MASTER", MASTER);
    return Integer.parseInt(valueOf("num-other-sentinels", facts)) >= SENTINELS - 1
        && Integer.parseInt(valueOf("num-slaves", facts)) >= storeCount - 1;
  }

  private boolean sentinelsAgree() {
    return awake(sentinels()).stream().map(this::primaryAccordingTo).distinct().count() == 1;
  }

  private RedisServer firstSentinel() {
    return awake(sentinels()).stream()
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("No sentinel is running"));
  }

  private RedisServer primaryAccordingTo(RedisServer sentinel) {
    String address =
        String.join(":", sentinel.command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", MASTER));
    return stores().stream()
        .filter(server -> server.address().equals(address))
        .findFirst()
        .orElseThrow();
  }

  private static String valueOf(String field, List<String> pairs) {
    return pairs.get(pairs.indexOf(field) + 1);
  }
}
