package io.dmutex.testkit.server;

import static java.util.stream.Collectors.joining;

import io.dmutex.testkit.internal.Uris;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** What the Redis topologies share: primaries, their replicas, and control of replication. */
public abstract sealed class RedisTopology extends Topology<RedisServer>
    permits RedisReplication, RedisSentinel, RedisCluster, RedlockServers {
  private volatile boolean paused;

  RedisTopology() {}

  /** Returns the servers that call themselves primaries, of those neither stopped nor frozen. */
  public final List<RedisServer> primaries() {
    return withRole("master");
  }

  /** Returns the servers that call themselves replicas, of those neither stopped nor frozen. */
  public final List<RedisServer> replicas() {
    return withRole("slave");
  }

  /** Returns the replicas that follow a server. */
  public final List<RedisServer> replicasOf(RedisServer primary) {
    return replicas().stream().filter(replica -> follows(replica, primary)).toList();
  }

  /** Keeps all further writes from the replicas, which stay up and can still be promoted. */
  public final void pauseReplication() {
    paused = true;
    for (RedisServer replica : replicas()) {
      // A frozen replica would still get the writes, from its socket, when it woke.
      replica.command("CONFIG", "SET", "masterauth", "replication is paused");
      replica.command("CLIENT", "KILL", "TYPE", "master");
    }
  }

  /** Lets the replicas catch up, without waiting for that. */
  public final void resumeReplication() {
    for (RedisServer server : awake(stores())) {
      String password = Objects.requireNonNullElse(server.access.password(), "");
      // A sentinel that reconfigures a server closes its connections, and may have had the wrong
      // password saved.
      await(
          server + " may replicate again",
          () ->
              !server.command("CONFIG", "SET", "masterauth", password).isEmpty()
                  && !server.command("CONFIG", "REWRITE").isEmpty());
    }
    paused = false;
  }

  /** Waits until every replica has all that its primary has written so far. */
  public final void awaitReplicated() {
    for (RedisServer primary : primaries()) {
      long written = Long.parseLong(primary.info("master_repl_offset"));
      for (RedisServer replica : replicasOf(primary)) {
        await(
            replica + " has caught up",
            () ->
                isLinked(replica) && Long.parseLong(replica.info("slave_repl_offset")) >= written);
      }
    }
  }

  /** Returns the servers that store keys. */
  List<RedisServer> stores() {
    return servers();
  }

  final boolean replicasAreLinked() {
    return paused || replicas().stream().allMatch(RedisTopology::isLinked);
  }

  /** Adds a primary and its replicas. */
  final void addReplicated(RedisServer.Builder settings, int replicas) {
    if (replicas < 1) {
      throw new IllegalArgumentException("There must be at least one replica, not " + replicas);
    }
    RedisServer primary = add(settings.member().start());
    for (int i = 0; i < replicas; i++) {
      add(
          settings
              .member()
              .directive("replicaof", primary.host(), String.valueOf(primary.port()))
              .start());
    }
    await("the replicas are linked", this::replicasAreLinked);
  }

  /** Tells a client where to find the servers that announce their own addresses. */
  final String withAddressMap(String uri, Function<TestServer, String> address) {
    String map =
        stores().stream()
            .filter(server -> !address.apply(server).equals(server.address()))
            .map(server -> server.address() + "=" + address.apply(server))
            .collect(joining(","));
    return map.isEmpty() ? uri : Uris.with(uri, "address-map=" + map);
  }

  final RedisAccess access() {
    return servers().get(0).access;
  }

  static boolean follows(RedisServer replica, RedisServer primary) {
    return replica.info("master_port").equals(String.valueOf(primary.port()));
  }

  private static boolean isLinked(RedisServer replica) {
    return replica.info("master_link_status").equals("up");
  }

  private List<RedisServer> withRole(String role) {
    return awake(stores()).stream().filter(server -> server.info("role").equals(role)).toList();
  }
}
