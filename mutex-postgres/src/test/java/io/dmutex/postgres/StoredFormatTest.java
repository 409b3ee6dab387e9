package io.dmutex.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.internal.config.MachineName;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/**
 * Pins version 1. A client never replaces the routines in a schema that exists, so changing what it
 * calls needs a new version, as does changing what is stored.
 */
class StoredFormatTest extends PostgresTestBase {
  @Test
  void theTablesAndTheRoutinesThatClientsCall() throws Exception {
    client().mutex("a").acquire(PATIENCE);

    assertThat(sql("select #.schema_version()")).containsExactly("1");
    assertThat(
            sql(
                """
                select concat_ws(' ', relname, relpersistence,
                  string_agg(attname || ':' || atttypid::regtype, ' ' order by attnum))
                from pg_class c join pg_attribute on attrelid = c.oid and attnum > 0
                where relnamespace = '#'::regnamespace and relkind = 'r'
                group by relname, relpersistence order by 1"""))
        .map(table -> table.replace("timestamp with time zone", "time"))
        .containsExactly(
            "attempts p id:uuid name:bytea ticket:bigint token:bigint max_holders:integer"
                + " state:text since:time expires:time min_hold_until:time client:text holder:bytea",
            "horizons p name:bytea horizon:bigint noted:time",
            "leases p lease:interval in_use_until:time",
            "marker u one:boolean born:bigint server:text reason:text since:time ends:time"
                + " relief:time reopened:boolean",
            "token_floor p one:boolean height:bigint");
    assertThat(
            sql(
                """
                select proname || '(' || oidvectortypes(proargtypes) || ')' from pg_proc
                where pronamespace = '#'::regnamespace and proname in
                  ('run', 'review', 'sweep', 'describe', 'fence', 'is_quick_to_vacuum')
                order by 1"""))
        .containsExactly(
            "describe(bytea, bytea, integer, integer)",
            "fence(bytea[], uuid[], bigint[], bigint)",
            "is_quick_to_vacuum()",
            "review(bigint, bigint, boolean, bigint, bigint, bigint, bigint)",
            "run(bigint, text, bigint, bigint, text[], bytea[], uuid[], bigint[], integer[],"
                + " bigint[], bytea[], bigint[], text[])",
            "sweep(bigint, boolean)");
  }

  @Test
  void theRowsOfAHolderAndAWaiter() throws Exception {
    MutexClient client = client("lease=1h");
    MutexOptions options =
        MutexOptions.defaults().withLabel("night shift").withMinHold(Duration.ofHours(2));
    Hold hold = client.mutex("é", options).shared().acquire(PATIENCE);
    CompletableFuture<Hold> unused = queue(client, "é");
    hold.close();

    String process = ProcessHandle.current().pid() + " " + MachineName.read();
    String thread = URLEncoder.encode(Thread.currentThread().getName(), StandardCharsets.UTF_8);
    assertThat(
            sql(
                """
                select concat_ws('|', name, token, max_holders, state, min_hold_until - since,
                  client ~ '^[0-9a-f]{16}$', convert_from(holder, 'UTF8'))
                from #.attempts order by ticket"""))
        .containsExactly(
            "\\xc3a9|%d|2147483647|released|02:00:00|t|%s;thread=%s night shift"
                .formatted(hold.fencingToken(), process, thread),
            "\\xc3a9|0|1|live|t|" + process + " ");
  }

  @Test
  void aBreakThatIsFoundOnlyAtTheReleaseIsReportedAsOne() throws Exception {
    Hold hold = quietClient().mutex("a").acquire(PATIENCE);
    // As a break leaves it, but without the notification, which may be lost.
    assertThat(sql("update #.attempts set state = 'broken' returning state")).hasSize(1);

    assertThatThrownBy(hold::close).hasMessageContaining("it was broken");
  }

  @Test
  void aTokenIsTheTimeInMicrosecondsAboveTheHighestFloor() throws Exception {
    // Read first, since a client starts the numbers as soon as it has connected.
    long now = number("select (1000000 * extract(epoch from now()))::bigint");
    MutexClient without = client();
    long floor = 1L << 62;
    long slack = PATIENCE.toNanos() / 1000;

    assertThat(without.mutex("a").acquire(PATIENCE).fencingToken()).isBetween(now, now + slack);
    client("token-floor=" + floor).mutex("b").acquire(PATIENCE);
    assertThat(without.mutex("c").acquire(PATIENCE).fencingToken() - floor)
        .isBetween(now, now + slack);
  }
}
