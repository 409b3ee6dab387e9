package io.dmutex.comparison.subject;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.site.Site;
import io.dmutex.comparison.speed.Round;
import io.dmutex.comparison.speed.Tally;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SubjectTest {
  private static final Duration LEASE = Duration.ofSeconds(30);
  private static RedisServer redis;
  private static ZooKeeperServer zooKeeper;
  private static PostgresServer postgres;

  @BeforeAll
  static void start() {
    redis = RedisServer.builder().local().user("reader", "p@ss/word", "~* &* +@all").start();
    zooKeeper = ZooKeeperServer.startLocal();
    postgres = PostgresServer.startLocal();
  }

  @AfterAll
  static void stop() {
    redis.close();
    zooKeeper.close();
    postgres.close();
  }

  @Test
  void aLongTransactionKeepsItsSnapshotUntilItIsClosed() throws Exception {
    String open =
        "select count(*) from pg_stat_activity where state = 'idle in transaction' and backend_xmin is not null";
    try (Database database = new Database(postgres.uri())) {
      database.beginLongTransaction();
      assertThat(postgres.sql(open)).containsExactly("1");
    }
    await().untilAsserted(() -> assertThat(postgres.sql(open)).containsExactly("0"));
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"CENTRAL", "RICART_AGRAWALA", "TOKEN_RING", "REDLOCK"})
  void excludesOnTheReadersOwnServerThroughAProxy(Subject subject) throws Exception {
    Map<Family, String> own =
        Map.of(
            Family.REDIS,
            redis.uri() + "/3",
            Family.ZOOKEEPER,
            zooKeeper.uri() + "/own",
            Family.POSTGRESQL,
            postgres.uri());
    try (Servers servers = new Servers(own);
        Site site = Site.proxied(subject, servers, 2, LEASE);
        Clients clients = Clients.connect(subject, site.uris())) {
      clients.awaitReady();
      for (Workload workload : Workload.values()) {
        if (workload.isContended() && workload.suits(subject)) {
          Tally tally = new Round(workload, Duration.ofMillis(100)).run(clients);

          assertThat(tally.overlaps()).as("%s", workload).isZero();
          // Where a client has several threads, one request may serve many grants.
          if (workload == Workload.CONTENDED) {
            assertThat(site.proxies().get(0).traffic().requests()).isGreaterThan(tally.grants());
          }
        }
      }
    }
  }
}
