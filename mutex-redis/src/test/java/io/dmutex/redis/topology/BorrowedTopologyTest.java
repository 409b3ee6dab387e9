package io.dmutex.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.redis.BorrowedClients;
import io.dmutex.redis.RedisMutexBuilder;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisCluster;
import io.dmutex.testkit.server.RedisSentinel;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.RedisTopology;
import io.dmutex.testkit.tls.Certificates;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.HostAndPort;

/** Every kind of borrowed client finds its primary, and leaves it when another is promoted. */
class BorrowedTopologyTest extends ClientTestBase {
  private static final Duration LEASE = Duration.ofSeconds(24);

  /** The tag puts all locks on one shard. */
  private static final String PREFIX = "{a}:";

  private final RedisServer.Builder settings =
      RedisServer.builder().password(BorrowedClients.DEFAULT_USERS_PASSWORD);

  /** Jedis's own clients learn of a failover from one message, which a dead socket swallows. */
  @ParameterizedTest(name = "connections to the sentinels go silent: {0}")
  @ValueSource(booleans = {false, true})
  void holdsLeaveADeposedPrimaryThatStillServes(boolean silent) throws Exception {
    RedisSentinel redis = withUser(RedisSentinel.start(1, settings));
    List<FaultProxy> paths = redis.sentinels().stream().map(s -> closing(s.newProxy())).toList();
    List<HostAndPort> sentinels = paths.stream().map(p -> HostAndPort.from(p.address())).toList();
    Map<String, Hold> holds = holdOneEach(clients(null, 0).sentinel(sentinels));
    redis.awaitReplicated();
    // As behind a partition, the sentinels cannot make it a replica.
    RedisServer old = redis.primary();
    old.command("ACL", "SETUSER", "default", "-slaveof", "-replicaof");
    if (silent) {
      paths.forEach(FaultProxy::strand);
    }

    assertRenewedOn(redis.switchOver(), holds);

    assertThat(redis.primaries()).contains(old);
  }

  @ParameterizedTest(name = "it is {0}")
  @ValueSource(strings = {"killed", "frozen"})
  void holdsLeaveAClustersDeadPrimary(String fate) throws Exception {
    RedisCluster redis = withUser(RedisCluster.start(1, settings));
    RedisServer old = redis.primaryOf(redis.slotOf(PREFIX));
    RedisServer heir = redis.replicasOf(old).get(0);
    Map<String, Hold> holds = holdOneEach(clients(null, 0).cluster(addressOf(old)));
    redis.awaitReplicated();

    if (fate.equals("killed")) {
      old.kill();
    } else {
      old.freeze();
    }
    await().until(() -> redis.primaries().contains(heir));

    assertRenewedOn(heir, holds);
  }

  @Test
  void tlsLoginsAndTheDatabaseAreKeptBehindSentinels() throws Exception {
    Certificates certificates = closing(Certificates.create());
    RedisSentinel redis = withUser(RedisSentinel.start(1, settings.tls(certificates)));
    List<HostAndPort> sentinels =
        redis.sentinels().stream().map(BorrowedTopologyTest::addressOf).toList();
    MutexClient other = connect(redis.uri().replace("?", "/3?"), "timeout=30s");

    assertShareLocks(other, clients(certificates, 3).sentinel(sentinels));
    assertShareLocks(other, clients(certificates, 3).single(addressOf(redis.primary())));
  }

  @Test
  void tlsAndTheLoginAreKeptInACluster() throws Exception {
    Certificates certificates = closing(Certificates.create());
    RedisCluster redis = withUser(RedisCluster.start(0, settings.tls(certificates)));

    assertShareLocks(
        connect(redis.uri(), "timeout=30s"),
        clients(certificates, 0).cluster(addressOf(redis.servers().get(0))));
  }

  /** With an hour's lease, only a message can wake a waiter in time. */
  private static void assertShareLocks(MutexClient other, Map<String, RedisMutexBuilder> kinds)
      throws Exception {
    for (Map.Entry<String, RedisMutexBuilder> kind : kinds.entrySet()) {
      try (MutexClient borrower =
          kind.getValue().lease(Duration.ofHours(1)).timeout(PATIENCE).build()) {
        assertHandsOver(other, borrower, kind.getKey());
        assertHandsOver(borrower, other, kind.getKey());
      }
    }
  }

  private Map<String, Hold> holdOneEach(Map<String, RedisMutexBuilder> kinds) throws Exception {
    Map<String, Hold> holds = new LinkedHashMap<>();
    for (Map.Entry<String, RedisMutexBuilder> kind : kinds.entrySet()) {
      MutexClient client = closing(kind.getValue().prefix(PREFIX).lease(LEASE).build());
      holds.put(kind.getKey(), client.mutex(kind.getKey()).acquire(PATIENCE));
    }
    return holds;
  }

  /** A key that its holder does not renew on the new primary expires there, free for another. */
  private static void assertRenewedOn(RedisServer primary, Map<String, Hold> holds) {
    Set<String> unsettled = new TreeSet<>(holds.keySet());
    Map<String, Long> lastLeft = new HashMap<>();
    List<String> expired = new ArrayList<>();
    await()
        .until(
            () -> {
              for (String kind : List.copyOf(unsettled)) {
                long left = Long.parseLong(primary.command("PTTL", PREFIX + kind).get(0));
                if (left < 0) {
                  expired.add(kind + (holds.get(kind).isValid() ? ", yet valid" : ", and lost"));
                }
                if (left < 0 || left > lastLeft.getOrDefault(kind, Long.MAX_VALUE)) {
                  unsettled.remove(kind);
                }
                lastLeft.put(kind, left);
              }
              return unsettled.isEmpty();
            });
    assertThat(expired).as("holds that expired on the new primary").isEmpty();
    assertThat(holds.values()).allMatch(Hold::isValid);
  }

  /** Adds the application's user, whom the sentinels do not know. */
  private <T extends RedisTopology> T withUser(T topology) {
    closing(topology);
    for (List<RedisServer> stores : List.of(topology.primaries(), topology.replicas())) {
      for (RedisServer store : stores) {
        String password = ">" + BorrowedClients.PASSWORD;
        store.command("ACL", "SETUSER", BorrowedClients.USER, "on", password, "~*", "&*", "+@all");
      }
    }
    return topology;
  }

  private BorrowedClients clients(Certificates certificates, int database) {
    return new BorrowedClients(this::closing, certificates, database);
  }

  private static HostAndPort addressOf(RedisServer server) {
    return new HostAndPort(server.host(), server.port());
  }
}
