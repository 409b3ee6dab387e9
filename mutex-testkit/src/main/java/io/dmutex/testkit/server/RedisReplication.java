package io.dmutex.testkit.server;

import java.util.function.Function;

/** A Redis primary with replicas, and nobody but the test to promote one. */
public final class RedisReplication extends RedisTopology {
  private volatile int primary;

  private RedisReplication() {}

  /** Starts a primary and so many replicas, and waits until they are linked. */
  public static RedisReplication start(int replicas) {
    return start(replicas, RedisServer.builder());
  }

  /** Does the same, with these settings on every server. */
  public static RedisReplication start(int replicas, RedisServer.Builder settings) {
    RedisReplication topology = new RedisReplication();
    topology.form(() -> topology.addReplicated(settings, replicas));
    return topology;
  }

  /** Returns the first server, or the one promoted last. New URIs name it. */
  public RedisServer primary() {
    return servers().get(primary);
  }

  /** Makes a replica the primary. All others that are up, the old primary too, then follow it. */
  public void promote(RedisServer replica) {
    if (!replicas().contains(replica)) {
      throw new IllegalArgumentException(replica + " is not a running replica of " + this);
    }
    replica.command("REPLICAOF", "NO", "ONE");
    primary = servers().indexOf(replica);
    for (RedisServer server : awake(servers())) {
      if (!server.equals(replica)) {
        server.command("REPLICAOF", replica.host(), String.valueOf(replica.port()));
      }
      server.command("CONFIG", "REWRITE");
    }
  }

  @Override
  String uriWith(Function<TestServer, String> address) {
    return primary().uriAt(address.apply(primary()));
  }

  @Override
  boolean isReady() {
    return replicasAreLinked();
  }
}
