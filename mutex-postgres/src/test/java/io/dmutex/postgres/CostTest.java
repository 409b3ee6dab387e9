package io.dmutex.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexOptions;
import io.dmutex.MutexUnavailableException;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Traffic;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Counts round trips, flushes and rows; speed itself is for the comparison. */
class CostTest extends PostgresTestBase {
  /** For the pings of two connections, and for a vacuum. */
  private static final int CHORES = 6;

  @Test
  void aFreeLockAReleaseAndAHandOverTakeOneRoundTripEach() throws Exception {
    FaultProxy network = closing(server.newProxy());
    MutexClient client = client(network, "lease=1h");
    MutexClient other = client("lease=1h");
    assertHandsOver(other, client, "warm-up");
    awaitSubscriptions(2);

    Traffic before = network.traffic();
    for (int i = 0; i < 20; i++) {
      client.mutex("a").acquire(PATIENCE).close();
    }
    assertThat(network.traffic().since(before).roundTrips()).isBetween(40L, 40L + CHORES);

    before = network.traffic();
    for (int i = 0; i < 20; i++) {
      Hold first = other.mutex("a").acquire(PATIENCE);
      CompletableFuture<Hold> next = client.mutex("a").acquireAsync(PATIENCE);
      await().until(() -> waiters(other, "a") == 1);
      first.close();
      get(next).close();
    }
    assertThat(network.traffic().since(before).roundTrips())
        .as("to queue and to release, and none for the grant")
        .isBetween(40L, 40L + CHORES);
  }

  @Test
  void onlyAMinimumHoldWaitsForTheDisk() throws Exception {
    MutexClient client = client("lease=1h");
    client.mutex("warm-up").acquire(PATIENCE).close();
    sql(
        """
        create table #.commits (number serial, mode text);
        create function #.note() returns trigger language plpgsql as $$ begin
          insert into #.commits (mode) values (current_setting('synchronous_commit'));
          return null;
        end $$;
        create constraint trigger at_commit after insert or delete on #.attempts
          initially deferred for each row execute function #.note()""");

    client.mutex("a").acquire(PATIENCE).close();
    client.mutex("a", MutexOptions.defaults().withMinHold(PATIENCE)).acquire(PATIENCE);

    assertThat(sql("select mode from #.commits order by number"))
        .containsExactly("off", "off", "local");
  }

  @Test
  void aLockInUseStepsOverTheDeadRowsThatAnOldSnapshotKeeps() throws Exception {
    MutexClient client = client("lease=1h");
    client.mutex("a").acquire(PATIENCE).close();
    snapshot();
    int turns = 300;
    for (int i = 0; i < turns; i++) {
      client.mutex("a").acquire(PATIENCE).close();
    }
    client.close();

    String table = " from pg_stat_user_tables where relid = '#.attempts'::regclass";
    await().until(() -> connections() == 0 && number("select n_tup_del" + table) > turns);
    assertThat(number("select sum(idx_tup_read) from pg_stat_user_indexes where schemaname = '#'"))
        .isBetween((long) turns, 10L * turns);
    assertThat(number("select seq_scan" + table)).as("beyond building indexes").isLessThan(10);
  }

  @Test
  void aNewcomerStepsOverThemTooOnceTheTableIsBloated() throws Exception {
    MutexClient veteran = quietClient();
    Hold reader = veteran.mutex("a").shared().acquire(PATIENCE);
    snapshot();
    int dead = 12_000;
    sql(
        """
        insert into #.attempts select gen_random_uuid(), 'a', n, n, 1, 'live', now(), now(), null,
          repeat('x', 600), '' from generate_series(1, 12000) n;
        delete from #.attempts where max_holders = 1;
        select setval('#.numbers', (nextval('#.numbers') / 1009 + 2) * 1009 - 1)""");
    veteran.mutex("a").shared().acquire(PATIENCE).close();

    MutexClient newcomer = client("lease=1h");
    assertThat(newcomer.mutex("a").tryAcquire()).as("beside an old reader").isEmpty();
    reader.close();
    newcomer.mutex("a").acquire(PATIENCE).close();
    newcomer.close();
    veteran.close();

    String table = " from pg_stat_user_tables where relid = '#.attempts'::regclass";
    await().until(() -> connections() == 0 && number("select n_tup_del" + table) == dead + 3);
    assertThat(number("select sum(idx_tup_read) from pg_stat_user_indexes where schemaname = '#'"))
        .isLessThan(dead);
    sql("truncate #.attempts");
    client();
    await().until(() -> number("select count(*) from #.horizons") == 0);
  }

  @Test
  void theTableIsVacuumedAsNumbersAreDrawn() throws Exception {
    MutexClient client = client();
    client.mutex("a").acquire(PATIENCE).close();
    sql("select setval('#.numbers', (nextval('#.numbers') / 10007 + 2) * 10007 - 1)");

    client.mutex("a").acquire(PATIENCE).close();

    await()
        .until(
            () ->
                number(
                        "select vacuum_count from pg_stat_user_tables where relid = '#.attempts'::regclass")
                    > 0);
  }

  @Test
  void whatDeadClientsLeftIsSweptThoughNobodyAsksForThoseNames() throws Exception {
    Hold living = client("lease=2s").mutex("a").acquire(PATIENCE);

    sql(
        """
        insert into #.attempts select gen_random_uuid(), int4send(n), n, n % 2, 1, 'live', now(),
          now(), null, 'gone', '' from generate_series(1, 3000) n""");

    await().until(() -> number("select count(*) from #.attempts") < 200);
    await().until(() -> sql("select id from #.attempts").equals(List.of(living.id())));
  }

  @Test
  void aLongListingGoesByPagesAndMissesNothing() throws Exception {
    MutexClient client = client("lease=1m");
    List<String> names = IntStream.range(0, 1100).mapToObj("n%04d"::formatted).toList();
    names.forEach(name -> client.mutex(name).acquireAsync(PATIENCE));
    client.mutex("other").acquire(PATIENCE);

    assertThat(client.admin().list("n", 5000).stream().map(MutexInfo::name))
        .containsExactlyElementsOf(names);
    assertThat(client.admin().list("n", 1000)).hasSize(1000);
  }

  @Test
  void aClientRefusesMoreHoldsAndPlacesThanItCouldRenew() throws Exception {
    FaultProxy network = closing(server.newProxy());
    network.refuse();
    MutexClient client = client(network, "lease=500ms");
    IntStream.range(0, 1000).forEach(i -> client.mutex("n" + i).acquireAsync(PATIENCE));

    assertThatThrownBy(() -> client.mutex("more").acquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("1000 holds and places");
  }
}
