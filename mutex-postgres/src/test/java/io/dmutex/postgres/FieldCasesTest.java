package io.dmutex.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.internal.MutexClients;
import io.dmutex.spi.Finding;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.PgBouncer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** What goes wrong with other locks in SQL databases. */
class FieldCasesTest extends PostgresTestBase {
  @Test
  void aHoldOutlivesItsConnection() throws Exception {
    MutexClient client = client("lease=3s");
    Hold hold = client.mutex("a").acquire(PATIENCE);
    String deadline = sql("select expires from #.attempts").get(0);

    endConnections();

    await().until(() -> sql("select now() > '" + deadline + "'").equals(List.of("t")));
    hold.ensureValid();
    assertThat(client().mutex("a").tryAcquire()).isEmpty();
  }

  @Test
  void behindPgBouncerNoStateLivesInAConnection() throws Exception {
    PgBouncer pooler = closing(PgBouncer.start(server));
    MutexClient first = connect(own(pooler.uri()));
    MutexClient second = connect(own(pooler.uri()));
    for (int i = 0; i < 8; i++) {
      assertHandsOver(first, second, "a");
    }
    Hold hold = first.mutex("a").acquire(PATIENCE);

    // Open transactions take each of the pooler's connections, so the release gets a new one.
    for (int i = 0; i < 4; i++) {
      Connection other = closing(DriverManager.getConnection(pooler.jdbcUrl()));
      other.setAutoCommit(false);
      assertThat(
              value(
                  other,
                  """
                  select concat_ws(' ', (select count(*) from pg_listening_channels()),
                    (select count(*) from pg_prepared_statements),
                    (select count(*) from pg_locks
                     where locktype = 'advisory' and pid = pg_backend_pid()),
                    current_setting('synchronous_commit'), current_setting('enable_seqscan'))"""))
          .isEqualTo("0 0 0 on on");
    }
    hold.close();

    assertThat(second.mutex("a").tryAcquire()).isPresent();
    assertThat(MutexClients.check(first))
        .filteredOn(finding -> finding.verdict() == Finding.Verdict.WARNING)
        .anyMatch(finding -> finding.detail().contains("pooler"));
  }

  @Test
  void aGrantHasItsOwnTransactionAndTheServersPresentTime() throws Exception {
    sql("create role # superuser login password 'hunter2'");
    String uri = "postgresql://%s:hunter2@%s/postgres".formatted(schema, server.address());
    MutexClient client =
        connect(own(uri), "lease=1h", "options=-c%20TimeZone%3DPacific/Kiritimati");
    client.mutex("warm-up").acquire(PATIENCE).close();
    Connection turn = transaction();
    value(turn, "select pg_advisory_xact_lock(1684894840, %s.turn('%<s'))".formatted(schema));
    CompletableFuture<Hold> hold = client.mutex(schema).acquireAsync(PATIENCE);
    await()
        .until(
            () ->
                number(
                        "select count(*) from pg_stat_activity where usename = '#' and wait_event = 'advisory'")
                    == 1);

    Instant beforeTurn =
        Instant.ofEpochMilli(number("select floor(1000 * extract(epoch from now()))"));
    turn.rollback();
    get(hold);

    assertThat(client().admin().inspect(schema).orElseThrow().since())
        .isBetween(beforeTurn, beforeTurn.plus(PATIENCE));
    assertThat(sql("select date_trunc('minute', expires - since) from #.attempts"))
        .containsExactly("01:00:00");
  }

  @ParameterizedTest
  @ValueSource(strings = {"repeatable\\%20read", "serializable"})
  void noDefaultIsolationLevelGivesAnErrorOrASecondHolder(String level) throws Exception {
    List<String> names = new ArrayList<>(List.of("a", "b", "c", "d"));
    List<AtomicInteger> inside = Stream.generate(AtomicInteger::new).limit(4).toList();
    FaultProxy network = closing(server.newProxy());
    List<MutexClient> clients =
        Stream.generate(
                () -> client(network, "options=-c%20default_transaction_isolation%3D" + level))
            .limit(3)
            .toList();
    Random random = new Random(1);
    for (int round = 0; round < 40; round++) {
      List<CompletableFuture<?>> work = new ArrayList<>();
      for (MutexClient client : clients) {
        // Batches that name the same locks in different orders.
        Collections.shuffle(names, random);
        for (String name : names) {
          AtomicInteger count = inside.get(name.charAt(0) - 'a');
          work.add(
              client
                  .mutex(name)
                  .acquireAsync(PATIENCE)
                  .thenCompose(
                      hold -> {
                        assertThat(count.incrementAndGet()).isOne();
                        assertThat(client.admin().holders(name)).hasSize(1);
                        count.decrementAndGet();
                        return hold.releaseAsync();
                      }));
        }
      }
      get(CompletableFuture.allOf(work.toArray(CompletableFuture<?>[]::new)));
    }

    awaitSubscriptions(clients.size());
    assertThat(network.traffic().connections()).as("any error replaces one").isEqualTo(6);
  }

  @Test
  void holdsAndWaitsCostNoConnection() throws Exception {
    MutexClient client = client();
    List<CompletableFuture<Hold>> holds =
        IntStream.range(0, 300)
            .mapToObj(i -> client.mutex("a" + i).acquireAsync(PATIENCE))
            .toList();
    for (int i = 0; i < holds.size(); i++) {
      get(holds.get(i));
      client.mutex("a" + i).acquireAsync(PATIENCE);
    }

    await().until(() -> number("select count(*) from #.attempts") == 600);
    awaitSubscriptions(1);
    assertThat(connections()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"read\\%20committed", "serializable"})
  void firstUsersThatRaceAreServedLikeAnyOthers(String level) throws Exception {
    FaultProxy network = closing(server.newProxy());
    // So that all have found the schema missing before one creates it.
    try (Connection inDatabase = DriverManager.getConnection(newDatabase())) {
      value(inDatabase, "select pg_advisory_lock(1684894841, 1)");
      List<CompletableFuture<Void>> uses = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        MutexClient client =
            connect(
                inOwnDatabase(server.uri(network)),
                "options=-c%20default_transaction_isolation%3D" + level);
        uses.add(client.mutex("a").acquireAsync(PATIENCE).thenCompose(Hold::releaseAsync));
      }
      await()
          .until(
              () ->
                  number(
                          "select count(*) from pg_stat_activity where datname = '#' and wait_event = 'advisory'")
                      >= 4);
      value(inDatabase, "select pg_advisory_unlock_all()");
      get(CompletableFuture.allOf(uses.toArray(CompletableFuture<?>[]::new)));
    }
    assertThat(sql("select xact_rollback from pg_stat_database where datname = '#'"))
        .containsExactly("0");
  }

  @Test
  void onlyAHandOverNotifies() throws Exception {
    MutexClient client = client("lease=2s");
    Hold own = client.mutex("own").acquire(PATIENCE);
    Connection ear = closing(server.dataSource().getConnection());
    try (Statement statement = ear.createStatement()) {
      statement.execute("listen " + schema);
      statement.execute("listen hints_" + sql("select client from #.attempts").get(0));
    }

    own.close();
    Hold hold = client("lease=2s").mutex("a").acquire(PATIENCE);
    assertThat(client.mutex("a").tryAcquire(Duration.ofMillis(700))).isEmpty();
    CompletableFuture<Hold> next = queue(client, "a");
    hold.close();
    get(next).close();

    value(ear, "select 1");
    assertThat(ear.unwrap(PGConnection.class).getNotifications())
        .extracting(PGNotification::getParameter)
        .singleElement()
        .asString()
        .startsWith("61 " + get(next).id() + " " + get(next).fencingToken());
  }
}
