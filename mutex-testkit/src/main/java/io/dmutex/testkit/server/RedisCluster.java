package io.dmutex.testkit.server;

import io.dmutex.testkit.internal.LoopbackPorts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A Redis Cluster of three shards, whose nodes give one another up after three seconds. */
public final class RedisCluster extends RedisTopology {
  private static final int SHARDS = 3;
  private static final int SLOTS = 16_384;

  /** Redis before 7 always has its bus this far above its port. */
  private static final int BUS_OFFSET = 10_000;

  private RedisCluster() {}

  /** Starts it with one replica for each shard, and waits until it serves and could fail over. */
  public static RedisCluster start() {
    return start(1, RedisServer.builder());
  }

  /**
   * Does the same with so many replicas for each shard, or none, and these settings on each node.
   */
  public static RedisCluster start(int replicasPerShard, RedisServer.Builder settings) {
    if (replicasPerShard < 0) {
      throw new IllegalArgumentException(
          "replicasPerShard must not be negative: " + replicasPerShard);
    }
    RedisCluster cluster = new RedisCluster();
    cluster.form(
        () -> {
          for (int i = 0; i < SHARDS * (1 + replicasPerShard); i++) {
            cluster.addNode(settings, i);
          }
          cluster.introduce();
          cluster.awaitReady();
          for (int i = 0; i < SHARDS; i++) {
            RedisMarker.write(cluster.servers().get(i), (i + 1) * SLOTS / SHARDS - 1);
          }
        });
    return cluster;
  }

  /** Returns the slot of a key, such as {@code dmutex:orders}. */
  public int slotOf(String key) {
    return Integer.parseInt(awake(servers()).get(0).command("CLUSTER", "KEYSLOT", key).get(0));
  }

  /** Returns the running primary that owns a slot. */
  public RedisServer primaryOf(int slot) {
    return primaries().stream()
        .filter(node -> owns(node, slot))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("No running node owns slot " + slot));
  }

  /** Kills a primary, waits until the cluster has promoted its replica, and returns that. */
  public RedisServer failOver(RedisServer primary) {
    List<RedisServer> heirs = heirsOf(primary);
    primary.kill();
    return awaitPromotion(heirs);
  }

  /** Has a replica take over in good order, with no write lost, and returns it. */
  public RedisServer switchOver(RedisServer primary) {
    RedisServer heir = heirsOf(primary).get(0);
    heir.command("CLUSTER", "FAILOVER");
    return awaitPromotion(List.of(heir));
  }

  /** Marks a slot as on its way to another primary. No key moves until the result is told to. */
  public SlotMigration beginMigration(int slot, RedisServer target) {
    return new SlotMigration(this, slot, primaryOf(slot), target);
  }

  /** Moves a slot and its keys to another primary. */
  public void migrate(int slot, RedisServer target) {
    beginMigration(slot, target).finish();
  }

  @Override
  String uriWith(Function<TestServer, String> address) {
    return withAddressMap(
        access().uri("redis-cluster", "rediss-cluster", addresses(servers(), address)), address);
  }

  @Override
  boolean isReady() {
    if (primaries().size() > SHARDS) {
      return false; // One has yet to hear that it was replaced.
    }
    List<String> replicaIds = replicas().stream().map(RedisCluster::idOf).toList();
    return replicasAreLinked()
        && awake(servers()).stream()
            .allMatch(node -> serves(node) && knowsAsReplicas(node, replicaIds));
  }

  static String idOf(RedisServer node) {
    return node.command("CLUSTER", "MYID").get(0);
  }

  private void addNode(RedisServer.Builder settings, int index) {
    RedisServer node =
        add(
            settings
                .member()
                .directive("cluster-enabled", "yes")
                .directive("cluster-node-timeout", "3000")
                .directive("cluster-replica-validity-factor", "0")
                .directive("cluster-require-full-coverage", "no")
                .start(LoopbackPorts.freePair(BUS_OFFSET)));
    node.command("CLUSTER", "SET-CONFIG-EPOCH", String.valueOf(index + 1));
    if (index < SHARDS) {
      List<String> command = new ArrayList<>(List.of("CLUSTER", "ADDSLOTS"));
      IntStream.range(index * SLOTS / SHARDS, (index + 1) * SLOTS / SHARDS)
          .forEach(slot -> command.add(String.valueOf(slot)));
      node.command(command.toArray(String[]::new));
    }
  }

  private void introduce() {
    List<RedisServer> nodes = servers();
    // Every pair, since gossip would take seconds longer.
    for (int i = 0; i < nodes.size(); i++) {
      for (RedisServer other : nodes.subList(0, i)) {
        nodes.get(i).command("CLUSTER", "MEET", other.host(), String.valueOf(other.port()));
      }
    }
    for (int i = SHARDS; i < nodes.size(); i++) {
      RedisServer replica = nodes.get(i);
      String primary = idOf(nodes.get(i % SHARDS));
      await(
          replica + " knows its primary",
          () -> !replica.command("CLUSTER", "REPLICATE", primary).isEmpty());
    }
  }

  private List<RedisServer> heirsOf(RedisServer primary) {
    List<RedisServer> heirs = replicasOf(primary);
    if (heirs.isEmpty()) {
      throw new IllegalArgumentException(primary + " has no running replica");
    }
    return heirs;
  }

  private RedisServer awaitPromotion(List<RedisServer> heirs) {
    await("a replica is promoted", () -> primaries().stream().anyMatch(heirs::contains));
    awaitReady();
    return primaries().stream().filter(heirs::contains).findFirst().orElseThrow();
  }

  private static boolean serves(RedisServer node) {
    String info = node.command("CLUSTER", "INFO").get(0);
    return info.contains("cluster_state:ok") && info.contains("cluster_slots_ok:" + SLOTS);
  }

  private static boolean knowsAsReplicas(RedisServer node, List<String> ids) {
    List<String> known =
        nodeLines(node).stream()
            .filter(line -> line.get(2).contains("slave"))
            .map(line -> line.get(0))
            .toList();
    return known.containsAll(ids);
  }

  private static boolean owns(RedisServer node, int slot) {
    return nodeLines(node).stream()
        .filter(line -> line.get(2).contains("myself"))
        .flatMap(line -> line.stream().skip(8))
        .filter(range -> !range.startsWith("[")) // A migration.
        .map(
            range ->
                Arrays.stream(range.split("-", 2)).mapToInt(Integer::parseInt).summaryStatistics())
        .anyMatch(range -> range.getMin() <= slot && slot <= range.getMax());
  }

  /** Returns the words of each line of CLUSTER NODES: id, address, flags, five more, then slots. */
  private static List<List<String>> nodeLines(RedisServer node) {
    return node.command("CLUSTER", "NODES")
        .get(0)
        .lines()
        .map(line -> List.of(line.split(" ", -1)))
        .toList();
  }
}
