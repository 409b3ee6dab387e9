package io.dmutex.redis.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.redis.BorrowedClients;
import io.dmutex.redis.OnBothDrivers;
import io.dmutex.redis.RedisMutexBuilder;
import io.dmutex.testkit.server.RedisCluster;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.SlotMigration;
import io.lettuce.core.cluster.RedisClusterClient;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.UnifiedJedis;

class ClusterTest extends ClientTestBase {
  private static final List<String> NAMES =
      List.of("a", "b", "c", "{a}", "}a", "{", "{}", "a{}{b}", "a}b{c", "打印机");

  /** With an hour's lease, only a message can wake a waiter, and it must often cross nodes. */
  @Test
  void anyNameUnderAnyPrefixIsHandedOver() throws Exception {
    RedisCluster cluster = cluster(0);
    for (String prefix : List.of("dmutex:", "", "{app}:", "{", "}{", "a{}")) {
      String uri =
          cluster.uri() + "?lease=1h&restart-wait=0s&prefix=" + URLEncoder.encode(prefix, UTF_8);
      try (MutexClient lettuce = connect(uri, "client=lettuce");
          MutexClient jedis = connect(uri, "client=jedis")) {
        for (String name : NAMES) {
          assertHandsOver(lettuce, jedis, name);
          assertHandsOver(jedis, lettuce, name);
        }
      }
    }
  }

  @Test
  void locksSpreadOverTheShardsAndAreListedFromAll() throws Exception {
    RedisCluster cluster = cluster(0);
    RedisServer seed = cluster.primaries().get(0);
    MutexClient client = connect("redis-cluster://" + seed.address(), "timeout=30s");
    for (int i = 0; i < 90; i++) {
      client.mutex("order-" + i).acquire(PATIENCE);
    }

    for (RedisServer shard : cluster.primaries()) {
      assertThat(shard.command("KEYS", "dmutex:order-*")).hasSizeBetween(20, 40);
    }
    assertThat(client.admin().list("order-", 100)).hasSize(90);
    assertThatThrownBy(() -> connect(seed.uri()).mutex("a").acquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("use redis-cluster://");
  }

  @Test
  void aWaitOutlastsAnOutageInWhichReadsAreAllowed() throws Exception {
    RedisCluster cluster = cluster(0);
    MutexClient client = connect(cluster.uri(), "lease=1h");
    client.mutex("a").acquire(PATIENCE).close();
    RedisServer owner = cluster.primaryOf(cluster.slotOf("dmutex:a"));
    owner.command("CONFIG", "SET", "cluster-allow-reads-when-down", "yes");
    List<RedisServer> others = cluster.primaries().stream().filter(n -> !n.equals(owner)).toList();
    others.forEach(RedisServer::freeze);
    await().until(() -> owner.command("CLUSTER", "INFO").get(0).contains("cluster_state:fail"));

    CompletableFuture<Hold> waiter = client.mutex("a").acquireAsync(PATIENCE.multipliedBy(2));
    Thread.sleep(1000);
    assertThat(waiter).isNotDone();
    others.forEach(RedisServer::resume);

    assertThat(get(waiter).isValid()).isTrue();
  }

  @Test
  void aSlotMigratesUnderLoad() throws Exception {
    RedisCluster cluster = cluster(0);
    int slot = cluster.slotOf("dmutex:a");
    List<MutexClient> clients =
        List.of(
            connect(cluster.uri(), "client=lettuce"),
            connect(cluster.uri(), "client=jedis"),
            closing(borrowedLettuce(cluster).build()),
            closing(borrowedJedis(cluster).build()));

    try (Workload load = new Workload("a", clients, clients.subList(0, 2))) {
      for (int round = 0; round < 6; round++) {
        load.awaitGrants(5);
        SlotMigration migration = cluster.beginMigration(slot, otherPrimary(cluster, slot));
        migration.moveKeys(round % 3 + 1);
        migration.finish();
      }
      load.awaitGrants(5);
    }
  }

  @OnBothDrivers
  void aHoldOutlastsAMigrationThatTakesLongerThanItsLease(String driver) throws Exception {
    RedisCluster cluster = cluster(0);
    int slot = cluster.slotOf("dmutex:a");
    MutexClient client = connect(cluster.uri(), driver, "lease=4s");
    Hold hold = client.mutex("a").acquire(PATIENCE);
    Hold reader = client.mutex("{dmutex:a}read").shared().acquire(PATIENCE);

    SlotMigration migration = cluster.beginMigration(slot, otherPrimary(cluster, slot));
    migration.moveKeys(100);
    CompletableFuture<Hold> waiter = client.mutex("a").acquireAsync(PATIENCE);
    Thread.sleep(5000);
    migration.finish();

    assertThat(waiter).isNotDone();
    reader.close();
    hold.close();
    assertThat(get(waiter).fencingToken()).isGreaterThan(hold.fencingToken());
  }

  @Test
  void replicatedHoldsAndQueuesSurviveAFailover() throws Exception {
    RedisCluster cluster = cluster(1);
    MutexClient lettuce = connect(cluster.uri(), "client=lettuce", "lease=20s", "timeout=30s");
    MutexClient jedis = connect(cluster.uri(), "client=jedis", "lease=20s", "timeout=30s");
    Hold first = lettuce.mutex("{a}1").acquire(PATIENCE);
    Hold second = jedis.mutex("{a}2").acquire(PATIENCE);
    CompletableFuture<Hold> afterFirst = queue(jedis, "{a}1");
    CompletableFuture<Hold> afterSecond = queue(lettuce, "{a}2");
    cluster.awaitReplicated();

    cluster.failOver(cluster.primaryOf(cluster.slotOf("a")));

    assertThat(List.of(afterFirst, afterSecond)).noneMatch(CompletableFuture::isDone);
    first.close();
    second.close();
    assertThat(get(afterFirst).fencingToken()).isGreaterThan(first.fencingToken());
    assertThat(get(afterSecond).fencingToken()).isGreaterThan(second.fencingToken());
  }

  @Test
  void holdsThatNoReplicaHadArePutBackAfterAFailoverAndAFlush() throws Exception {
    RedisCluster cluster = cluster(1);
    MutexClient holder = connect(cluster.uri(), "lease=20s", "timeout=30s");
    MutexClient rival = connect(cluster.uri(), "lease=20s", "timeout=30s");
    assertHandsOver(holder, rival, "a");
    cluster.awaitReplicated();
    cluster.pauseReplication();
    Hold hold = holder.mutex("a").acquire(PATIENCE);

    RedisServer heir = cluster.failOver(cluster.primaryOf(cluster.slotOf("dmutex:a")));
    CompletableFuture<Hold> next = rival.mutex("a").acquireAsync(PATIENCE.multipliedBy(2));

    await().until(() -> heir.command("GET", "dmutex:a").toString().contains(hold.id()));
    heir.command("FLUSHALL");
    await().until(() -> heir.command("GET", "dmutex:a").toString().contains(hold.id()));
    hold.ensureValid();
    assertThat(next).isNotDone();
  }

  @Test
  void aPrimaryWhoseHighestSlotMovesAwayGoesOnGranting() throws Exception {
    RedisCluster cluster = cluster(0);
    RedisServer primary = cluster.primaryOf(cluster.slotOf("dmutex:a"));
    MutexClient client = connect(cluster.uri(), "lease=1h");
    client.mutex("a").acquire(PATIENCE).close();
    int highest =
        IntStream.of(16_383, 10_921, 5460)
            .filter(slot -> cluster.primaryOf(slot).equals(primary))
            .findFirst()
            .orElseThrow();

    cluster.migrate(highest, otherPrimary(cluster, highest));

    assertHandsOver(client, connect(cluster.uri(), "lease=1h"), "a");
  }

  @Test
  void borrowedClusterClientsHandOverAnyName() throws Exception {
    RedisCluster cluster = cluster(0);
    Duration lease = Duration.ofHours(1);
    MutexClient lettuce = closing(borrowedLettuce(cluster).lease(lease).build());
    MutexClient jedis = closing(borrowedJedis(cluster).lease(lease).build());

    for (String name : NAMES) {
      assertHandsOver(lettuce, jedis, name);
      assertHandsOver(jedis, lettuce, name);
      lettuce.mutex(name).acquire(PATIENCE);
    }
    assertThat(lettuce.admin().list("", 100)).hasSameSizeAs(NAMES);
    assertThat(jedis.admin().list("", 100)).hasSameSizeAs(NAMES);
  }

  private RedisCluster cluster(int replicas) {
    return closing(RedisCluster.start(replicas, RedisServer.builder()));
  }

  private RedisMutexBuilder borrowedLettuce(RedisCluster cluster) {
    RedisClusterClient client = closing(RedisClusterClient.create(cluster.servers().get(0).uri()));
    return RedisMutexBuilder.borrowLettuce(client).timeout(PATIENCE);
  }

  private RedisMutexBuilder borrowedJedis(RedisCluster cluster) {
    RedisServer seed = cluster.servers().get(0);
    UnifiedJedis client = closing(BorrowedClients.jedisCluster(seed.host(), seed.port()));
    return RedisMutexBuilder.borrowJedis(client).timeout(PATIENCE);
  }

  private static RedisServer otherPrimary(RedisCluster cluster, int slot) {
    List<RedisServer> primaries = cluster.primaries();
    return primaries.get((primaries.indexOf(cluster.primaryOf(slot)) + 1) % primaries.size());
  }
}
