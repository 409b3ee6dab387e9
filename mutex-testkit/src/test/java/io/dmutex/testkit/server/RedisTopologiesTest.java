package io.dmutex.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.dmutex.testkit.tls.Certificates;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class RedisTopologiesTest {
  private static final String PASSWORD = "p@ss \"wörd\"";

  @Test
  void aReplicaPromotedWhileReplicationIsPausedLacksTheLastWrite() {
    try (RedisReplication redis = RedisReplication.start(2)) {
      RedisServer old = redis.primary();
      old.command("SET", "early", "1");
      redis.awaitReplicated();
      redis.pauseReplication();
      old.command("SET", "late", "1");
      assertThat(old.command("WAIT", "1", "1500")).containsExactly("0");

      RedisServer heir = redis.replicas().get(0);
      redis.promote(heir);
      assertThat(heir.command("KEYS", "[^d]*")).containsExactly("early");
      assertThat(redis.uri()).isEqualTo(heir.uri());

      redis.resumeReplication();
      redis.restart();
      assertThat(redis.primaries()).containsExactly(heir);
      assertThat(old.command("KEYS", "[^d]*")).containsExactly("early");
    }
  }

  @Test
  void sentinelsReplaceAKilledPrimaryOverTlsWithAPassword() {
    try (Certificates certificates = Certificates.create();
        RedisSentinel redis =
            RedisSentinel.start(
                1, RedisServer.builder().password(PASSWORD).mutualTls(certificates))) {
      RedisServer old = redis.primary();
      old.command("SET", "key", "kept");
      redis.awaitReplicated();
      RedisServer heir = redis.failOver();
      assertThat(old.isRunning()).isFalse();
      assertThat(heir.command("GETSET", "key", "written")).containsExactly("kept");
      assertThat(redis.uri())
          .startsWith("rediss-sentinel://:p%40ss%20")
          .contains("master=locks", "sentinel-password=", "cert-file=");
    }
  }

  @Test
  void sentinelsSwitchOverOnRequestAndRoutesMapTheStores() {
    try (RedisSentinel redis = RedisSentinel.start();
        Route route = redis.newRoute()) {
      RedisServer old = redis.primary();
      assertThat(route.uri())
          .contains(old.address() + "=" + route.to(old).address())
          .startsWith("redis-sentinel://" + route.to(redis.sentinels().get(0)).address());
      assertThat(redis.uri()).doesNotContain("address-map");
      assertThat(redis.switchOver()).isNotEqualTo(old).isIn(redis.primaries());
      assertThat(old.isRunning()).isTrue();
    }
  }

  @Test
  void aClusterFailsOverInBothWays() {
    try (RedisCluster cluster = RedisCluster.start()) {
      assertThat(cluster.primaries())
          .hasSize(3)
          .allMatch(node -> cluster.replicasOf(node).size() == 1);
      int slot = cluster.slotOf("key");
      RedisServer first = cluster.primaryOf(slot);
      first.command("SET", "key", "kept");
      RedisServer second = cluster.switchOver(first);
      assertThat(cluster.primaryOf(slot)).isEqualTo(second).isNotEqualTo(first);
      assertThat(cluster.failOver(second)).isEqualTo(first);
      assertThat(first.command("GET", "key")).containsExactly("kept");
    }
  }

  @Test
  void aSlotMigratesStepByStepAndRolesSurviveAnEmptyRestart() {
    try (Certificates certificates = Certificates.create();
        RedisCluster cluster =
            RedisCluster.start(0, RedisServer.builder().password(PASSWORD).tls(certificates))) {
      int slot = cluster.slotOf("{a}");
      RedisServer source = cluster.primaryOf(slot);
      RedisServer target =
          cluster.primaries().stream()
              .filter(node -> !node.equals(source))
              .findFirst()
              .orElseThrow();
      source.binaryCommand("MSET", "{a}1", "1", "{a}\u00ff", "2");

      SlotMigration migration = cluster.beginMigration(slot, target);
      assertThatThrownBy(() -> source.command("GET", "{a}missing")).hasMessageStartingWith("ASK");
      assertThat(migration.moveKeys(1)).isOne();
      assertThat(source.command("CLUSTER", "COUNTKEYSINSLOT", String.valueOf(slot)))
          .containsExactly("1");
      migration.finish();
      assertThat(target.binaryCommand("MGET", "{a}1", "{a}\u00ff")).containsExactly("1", "2");
      assertThatThrownBy(() -> source.command("GET", "{a}1")).hasMessageStartingWith("MOVED");

      cluster.restartEmpty();
      assertThat(cluster.primaryOf(slot)).isEqualTo(target);
      assertThat(target.command("GET", "{a}1")).isEmpty();
    }
  }

  @Test
  void redlockServersAreIndependentAndCanBeFrozen() {
    try (RedlockServers redis =
        RedlockServers.start(3, RedisServer.builder().user("app", "secret", " ~dmutex:*  +get "))) {
      List<RedisServer> servers = redis.servers();
      assertThat(redis.uri()).startsWith("redlock://app:secret@" + servers.get(0).address() + ",");
      assertThat(servers.get(1).command("ACL", "LIST"))
          .anyMatch(user -> user.matches("user app on .*~dmutex:\\*.*\\+get"));
      servers.get(0).command("SET", "key", "1");
      assertThat(servers.get(1).command("GET", "key")).isEmpty();

      servers.get(0).freeze();
      assertThat(redis.primaries()).isEqualTo(servers.subList(1, 3));
      assertThatThrownBy(
              () -> {
                try (var socket =
                    servers.get(0).connect(servers.get(0).port(), Duration.ofMillis(300))) {
                  new Resp(socket).call(UTF_8, "PING");
                }
              })
          .isInstanceOf(SocketTimeoutException.class);
      servers.get(0).resume();
      assertThat(servers.get(0).command("GET", "key")).containsExactly("1");
    }
  }
}
