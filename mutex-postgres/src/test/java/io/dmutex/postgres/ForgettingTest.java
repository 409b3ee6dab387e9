package io.dmutex.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexOptions;
import io.dmutex.MutexUnavailableException;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.PgBouncer;
import io.dmutex.testkit.server.PostgresReplication;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.Route;
import io.dmutex.testkit.server.TestServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that loses grants gives no second holder and no falling token, by default. */
class ForgettingTest extends PostgresTestBase {
  private static final MutexOptions AN_HOUR =
      MutexOptions.defaults().withMinHold(Duration.ofHours(1));

  @Test
  void aFailoverToAStandbyThatLags() throws Exception {
    PostgresReplication servers = closing(PostgresReplication.start());
    Route route = closing(servers.newRoute());
    MutexClient cutOff = connect(route.uri());
    MutexClient survivor = connect(servers.uri());
    Hold releasedUnseen = cutOff.mutex("kept").acquire(PATIENCE);
    Hold seen = survivor.mutex("seen").acquire(PATIENCE);
    servers.pauseReplication();
    releasedUnseen.close();
    for (int i = 0; i < 100; i++) {
      cutOff.mutex("lost").acquire(PATIENCE).close();
    }
    Hold lost = cutOff.mutex("lost").acquire(PATIENCE);
    Hold kept = survivor.mutex("kept").acquire(PATIENCE);
    Hold reader = survivor.mutex("read", AN_HOUR).shared().acquire(PATIENCE);
    assertThat(servers.standby().sql("select id from dmutex.attempts"))
        .containsExactlyInAnyOrder(releasedUnseen.id(), seen.id());
    assertThatThrownBy(() -> connect(servers.standby().uri()).mutex("free").tryAcquire())
        .hasMessageContaining("it is a standby");
    route.faults().cut();

    servers.failOver();

    MutexClient newcomer = connect(servers.uri(), "lease=3s");
    CompletableFuture<Boolean> twoHolders = watch(newcomer, "lost", lost);
    assertThatThrownBy(() -> connect(servers.uri(), "timeout=2s").mutex("free").tryAcquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContainingAll("taken over from another primary", "restart-wait");
    await().until(() -> holdIds(newcomer, "kept").equals(List.of(kept.id())));
    assertThat(get(twoHolders)).isFalse();
    assertThat(List.of(seen, kept, reader)).allMatch(Hold::isValid);
    reader.close();
    assertThat(List.of("seen", "kept", "read"))
        .allMatch(name -> newcomer.mutex(name).tryAcquire().isEmpty());
    try (Connection transaction = servers.primary().dataSource().getConnection()) {
      transaction.setAutoCommit(false);
      PostgresFence.check(transaction, kept);
    }
    route.faults().heal();
  }

  /** The standby has no row for one of the holds, and only the place in the queue for the other. */
  @Test
  void aValidHoldThatIsReleasedBeforeItHasBeenPutBackIsNotCalledLost() throws Exception {
    PostgresReplication servers = closing(PostgresReplication.start());
    Route route = closing(servers.newRoute());
    MutexClient client = connect(route.uri(), "lease=2m", "timeout=2m");
    client.mutex("seen").acquire(PATIENCE).close();
    Hold ahead = connect(route.uri(), "lease=2m").mutex("queued").acquire(PATIENCE);
    CompletableFuture<Hold> place = queue(client, "queued");
    servers.pauseReplication();
    ahead.close();
    Hold queued = get(place);
    Hold unseen = client.mutex("unseen").acquire(PATIENCE);
    route.faults().refuse();
    servers.failOver();
    // Or a release that may have reached the old connection would never count as lost.
    assertThatThrownBy(() -> client.mutex("seen").tryAcquire(Duration.ofMillis(500)))
        .isInstanceOf(MutexUnavailableException.class);

    CompletableFuture<Void> withoutRow = unseen.releaseAsync();
    CompletableFuture<Void> withPlace = queued.releaseAsync();
    route.faults().heal();

    assertThat(withoutRow).succeedsWithin(PATIENCE);
    assertThat(withPlace).succeedsWithin(PATIENCE);
  }

  @Test
  void aDeposedPrimaryThatComesBackIsNotUsed() throws Exception {
    PostgresReplication servers = closing(PostgresReplication.start());
    PostgresServer deposed = servers.primary();
    servers.failOver();
    FaultProxy network = closing(servers.primary().newProxy());
    // So that no restart wait hides what the deposed one would grant.
    String uri =
        deposed.uri().replace(deposed.address(), deposed.address() + "," + network.address())
            + "?restart-wait=0s";
    MutexClient earlier = connect(uri);
    earlier.mutex("a").acquire(PATIENCE);

    deposed.restart();

    assertThatThrownBy(() -> connect(uri).mutex("a").tryAcquire())
        .hasMessageContainingAll("are both primaries", deposed.address(), network.address());
    network.refuse();
    assertThatThrownBy(() -> earlier.mutex("a").tryAcquire())
        .hasMessageContaining("has been replaced");
    network.heal();
    earlier.mutex("b").acquire(PATIENCE);
    assertThat(connect(servers.primary().uri()).admin().inspect("b")).isPresent();

    deposed.sql("alter role all set default_transaction_read_only = on");
    assertThat(connect(uri).mutex("a").tryAcquire()).isEmpty();
  }

  @Test
  void aDatabaseThatIsPutBackFromATemplate() throws Exception {
    newDatabase();
    String uri = inOwnDatabase(server.uri());
    try (MutexClient earlier = MutexClient.connect(uri + "&lease=2s")) {
      earlier.mutex("a").acquire(PATIENCE).close();
    }
    sql("create database #_copy template #");
    long token;
    try (MutexClient later = MutexClient.connect(uri + "&lease=2s")) {
      token = later.mutex("a").acquire(PATIENCE).fencingToken();
    }

    sql("drop database # with (force)");
    sql("alter database #_copy rename to #");

    assertThat(connect(uri, "lease=2s").mutex("a").acquire(PATIENCE).fencingToken())
        .isGreaterThan(token);
  }

  @Test
  void aCrashThatLosesAGrantButNotAMinimumHold() throws Exception {
    // So that what is not flushed stays in the server's memory.
    server = closing(PostgresServer.builder().setting("wal_writer_delay", "10s").start());
    FaultProxy network = closing(server.newProxy());
    MutexClient cutOff = connect(server.uri(network));
    cutOff.mutex("nightly", AN_HOUR).acquire(PATIENCE).close();
    cutOff.mutex("taken").acquire(PATIENCE);
    assertThat(cutOff.allOf(List.of("given-back", "taken"), AN_HOUR).tryAcquire()).isEmpty();
    await().until(() -> holdIds(cutOff, "given-back").isEmpty());
    Hold lost = cutOff.mutex("lost").acquire(PATIENCE);
    network.cut();

    server.restart();

    MutexClient newcomer = connect(server.uri(), "lease=3s");
    assertThat(get(watch(newcomer, "lost", lost))).isFalse();
    assertThat(newcomer.mutex("nightly").tryAcquire()).isEmpty();
    assertThat(newcomer.mutex("given-back").tryAcquire()).isPresent();
    network.heal();
  }

  @Test
  void aCleanRestartIsDoubtedTooSinceItMayBeFromAnOldCopy() throws Exception {
    server = closing(PostgresServer.start());
    try (MutexClient earlier = MutexClient.connect(server.uri() + "?lease=1h")) {
      earlier.mutex("a").acquire(PATIENCE).close();
    }

    server.stop();
    server.restart();

    assertThatThrownBy(() -> connect(server.uri()).mutex("a").tryAcquire())
        .hasMessageContainingAll("it has restarted", "59m");
    assertThat(connect(server.uri(), "restart-wait=0s").mutex("a").tryAcquire()).isPresent();
  }

  /**
   * The holder's heartbeat is far too slow to tell the server, within a second, that it is not new.
   */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEmptiedServerHearsFromItsHoldersInTime(boolean pooled) throws Exception {
    Connection database = closing(DriverManager.getConnection(newDatabase()));
    // For both clients, since either may be the first to find the schema gone.
    sql("alter database # set testkit.new_server = off");
    String newcomer = inOwnDatabase(server.uri());
    TestServer entrance = pooled ? closing(PgBouncer.start(server)) : server;
    MutexClient holder =
        connect(inOwnDatabase(entrance.uri()), "lease=1h", "token-floor=" + (1L << 62));
    Hold hold = holder.mutex("a").acquire(PATIENCE);
    awaitSubscriptions(pooled ? 0 : 1);

    // The tables are locked in the order of the holder's calls, or the two could deadlock.
    String drop = "begin; lock table #.marker, #.attempts; drop schema # cascade; commit";
    database.createStatement().execute(drop.replace("#", schema));
    CompletableFuture<Hold> next = connect(newcomer).mutex("a").acquireAsync(PATIENCE);

    String holds =
        "select string_agg(id::text, ' ') from %s.attempts where token > 0".formatted(schema);
    assertThat(await().ignoreExceptions().until(() -> value(database, holds), Objects::nonNull))
        .isEqualTo(hold.id());
    assertThat(next).isNotDone();
    assertThatThrownBy(() -> connect(newcomer).mutex("b").tryAcquire())
        .hasMessageContaining("has lost its data");
    assertThat(connect(newcomer, "restart-wait=0s").mutex("b").acquire(PATIENCE).fencingToken())
        .isGreaterThan(hold.fencingToken());
  }

  @Test
  void aGrantThatNobodySawIsNotReportedOnceLaterOnesMayHaveBeenForgotten() throws Exception {
    FaultProxy network = closing(server.newProxy());
    client(network, "lease=1h").mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> waiter = queue(client("lease=2s", "restart-wait=0s"), "a");
    network.stall(); // Or the first holder might put its hold back.

    // As a standby has it that saw the hand-over, and neither its end nor the next grant.
    Connection change = transaction();
    // No call of the waiter's may see the marker from before this and the rows from after it.
    value(
        change,
        "select pg_advisory_xact_lock(1684894841, '%s.marker'::regclass::integer)"
            .formatted(schema));
    String stale =
        value(
            change,
            """
            with gone as (delete from #.attempts where token > 0), lost as (delete from #.marker)
            update #.attempts set token = ticket where token = 0 returning token"""
                .replace("#", schema));
    change.commit();

    assertThat(get(waiter).fencingToken()).isGreaterThan(Long.parseLong(stale));
    network.heal();
  }

  @Test
  void aClientRaisesTheTokensOfAServerWhoseClockIsBehind() throws Exception {
    MutexClient client = client("restart-wait=0s");
    client.mutex("a").acquire(PATIENCE).close();
    sql("select setval('#.numbers', 2 * nextval('#.numbers'))");
    Hold before = client.mutex("a").acquire(PATIENCE);
    before.close();

    sql("select setval('#.numbers', 1); delete from #.marker");

    assertThat(client.mutex("a").acquire(PATIENCE).fencingToken())
        .isGreaterThan(before.fencingToken());
  }

  @Test
  void aHorizonThatWasCopiedWithoutItsSequenceHidesNoHolder() throws Exception {
    MutexClient client = client("lease=1h", "restart-wait=0s");
    MutexClient rival = client("lease=1h", "restart-wait=0s");
    assertHandsOver(client, rival, "warm-up");

    // As logical replication leaves it, from a server whose numbers were ahead of this clock.
    sql(
        "insert into #.horizons values ('a', 2 * nextval('#.numbers'), now()); delete from #.marker");

    client.mutex("a").acquire(PATIENCE);
    assertThat(rival.mutex("a").tryAcquire()).isEmpty();
  }

  /** Asks for a lock, and tells whether an old hold was valid beside the grant, or above it. */
  private static CompletableFuture<Boolean> watch(MutexClient client, String name, Hold old) {
    return client
        .mutex(name)
        .acquireAsync(PATIENCE)
        .thenApply(next -> old.isValid() || next.fencingToken() <= old.fencingToken());
  }

  private static List<String> holdIds(MutexClient client, String name) {
    return client.admin().holders(name).stream().map(MutexInfo::holdId).toList();
  }
}
