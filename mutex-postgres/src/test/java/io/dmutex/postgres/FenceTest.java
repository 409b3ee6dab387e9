package io.dmutex.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Leadership;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.testkit.process.ChildJvm;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FenceTest extends PostgresTestBase {
  @ParameterizedTest(name = "successor in the same client: {0}")
  @ValueSource(booleans = {false, true})
  void aHoldThatIsClosedFirstKeepsItsSuccessorOutUntilTheCommit(boolean sameClient)
      throws Exception {
    MutexClient client = client("lease=1h");
    Hold hold = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> next = queue(sameClient ? client : client("lease=1h"), "a");
    Connection transaction = transaction();

    PostgresFence.check(transaction, hold);
    hold.close();

    assertThat(client.mutex("a").tryAcquire()).isEmpty();
    assertThatThrownBy(() -> next.get(300, MILLISECONDS)).isInstanceOf(TimeoutException.class);
    transaction.commit();
    assertThat(get(next).fencingToken()).isGreaterThan(hold.fencingToken());
  }

  @Test
  void aHoldThatWasPassedOnCanFenceBeforeTheServerHasHeardOfIt() throws Exception {
    FaultProxy network = closing(server.newProxy());
    MutexClient client = client(network, "lease=1h", "timeout=30s");
    Hold first = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> next = queue(client, "a");
    Connection transaction = transaction();
    network.delay(Direction.TO_SERVER, Duration.ofMillis(500));

    first.releaseAsync();
    PostgresFence.check(transaction, get(next));

    network.heal();
    get(next).close();
    assertThat(client("lease=1h").mutex("a").tryAcquire()).isEmpty();
  }

  @Test
  void aHoldThatRunsOutKeepsItsSuccessorOutUntilTheCommit() throws Exception {
    FaultProxy network = closing(server.newProxy());
    Hold hold = client(network, "lease=2s", "fence-timeout=1m").mutex("a").acquire(PATIENCE);
    Connection transaction = transaction();
    PostgresFence.check(transaction, hold);
    MutexClient rival = client("lease=2s");
    CompletableFuture<Hold> next = queue(rival, "a");

    network.cut();
    await()
        .until(
            () ->
                number("select count(*) from #.attempts where expires < now() - '1s'::interval")
                    > 0);

    assertThat(next).isNotDone();
    assertThat(rival.mutex("b").tryAcquire()).as("another name").isPresent();
    transaction.commit();
    get(next);
    assertThatThrownBy(() -> PostgresFence.check(transaction, hold))
        .isInstanceOf(MutexLostException.class);
    network.heal();
  }

  @ParameterizedTest
  @ValueSource(strings = {"before the commit", "before a long result"})
  void aFrozenHolderLosesNoUpdateAndBlocksOnlyForItsFenceTimeout(String when) throws Exception {
    MutexClient rival = client();
    rival.mutex("warm-up").acquire(PATIENCE).close();
    sql("create table #.counter as select 0 as n");
    ChildJvm holder =
        closing(
            ChildJvm.start(
                Incrementer.class, own(server.uri()) + "&lease=4s", server.jdbcUrl(), schema));
    holder.await("fenced");
    if (when.equals("before a long result")) {
      Connection gate = transaction();
      value(gate, "select pg_advisory_xact_lock(hashtext('%s'))".formatted(schema));
      holder.send(
          "select pg_advisory_xact_lock(hashtext('%s')), repeat('x', 20000000)".formatted(schema));
      await()
          .until(
              () ->
                  number(
                          "select count(*) from pg_stat_activity where wait_event = 'advisory' and query like '%#%repeat%'")
                      == 1);
      holder.freeze();
      gate.commit();
    } else {
      holder.freeze();
    }

    try (Hold hold = rival.mutex("counter").acquire(PATIENCE)) {
      long read = number("select n from #.counter");
      holder.resume();
      holder.send("select 1");
      assertThat(holder.await("outcome")).isEqualTo("rolled back");
      sql("update #.counter set n = " + (read + 1));
      hold.ensureValid();
    }
    assertThat(number("select n from #.counter")).isOne();
  }

  @Test
  void renewalsPassAFenceAndAnOldSnapshotSeesTheHold() throws Exception {
    Hold hold = client("lease=2s", "fence-timeout=1m").mutex("a").acquire(PATIENCE);
    Connection fenced = transaction();
    PostgresFence.check(fenced, hold);
    Connection old = snapshot();
    String firstDeadline = value(old, "select expires from %s.attempts".formatted(schema));

    await().until(() -> sql("select now() > '" + firstDeadline + "'").equals(List.of("t")));

    PostgresFence.check(old, hold);
    hold.ensureValid();
  }

  @Test
  void aSnapshotFromBeforeTheGrantIsRefusedSinceItMissesTheLastHoldersWork() throws Exception {
    Hold first = client().mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> next = queue(client(), "a");
    Connection old = snapshot();
    first.close();
    Hold hold = get(next);

    assertThatThrownBy(() -> PostgresFence.check(old, hold))
        .isInstanceOf(MutexLostException.class)
        .hasMessageContaining("snapshot");
  }

  @ParameterizedTest
  @ValueSource(strings = {"delete from #.attempts", "update #.attempts set state = 'broken'"})
  void itSeesAnEndOfWhichTheHolderHasNotHeard(String end) throws Exception {
    Hold hold = quietClient().allOf(List.of("a", "b")).acquire(PATIENCE);

    sql(end + " where name = 'b'");

    assertThatThrownBy(() -> PostgresFence.check(transaction(), hold))
        .isInstanceOf(MutexLostException.class);
  }

  @Test
  void aReleasedHoldIsRefused() throws Exception {
    Hold hold = client().mutex("a").acquire(PATIENCE);
    hold.close();

    assertThatThrownBy(() -> PostgresFence.check(transaction(), hold))
        .isInstanceOf(MutexLostException.class);
  }

  @Test
  void everyFormOfHoldFencesAllItsNames() throws Exception {
    MutexClient client = client("fence-timeout=1m");
    Connection transaction = transaction();
    for (Hold hold :
        List.of(
            client.allOf(List.of("all-1", "all-2")).acquire(PATIENCE),
            client.mutex("shared").shared().acquire(PATIENCE),
            client.semaphore("permit", 3).acquire(PATIENCE))) {
      PostgresFence.check(transaction, hold);
      hold.close();
    }
    // The inner view spans two holds, with an id each.
    client
        .mutex("outer")
        .call(
            PATIENCE,
            outer ->
                client
                    .allOf(List.of("inner", "outer"))
                    .call(
                        PATIENCE,
                        inner -> {
                          PostgresFence.check(transaction, inner);
                          return true;
                        }));
    CompletableFuture<Void> led = new CompletableFuture<>();
    try (Leadership unused =
        client
            .mutex("leader")
            .lead(
                hold -> {
                  PostgresFence.check(transaction, hold);
                  led.complete(null);
                  Thread.sleep(PATIENCE.toMillis());
                })) {
      get(led);
    }

    List<String> names = List.of("all-1", "all-2", "shared", "permit", "outer", "inner", "leader");
    assertThat(names).allMatch(name -> client.mutex(name).tryAcquire().isEmpty());
    assertThat(client.mutex("shared").shared().tryAcquire()).hasValueSatisfying(Hold::close);
    transaction.rollback();
    assertThat(names).allMatch(name -> client.mutex(name).tryAcquire().isPresent());
  }

  @Test
  void itsTimeoutEndsWithTheTransactionAndNeverLengthensTheApplications() throws Exception {
    Hold hold = client("fence-timeout=90s").mutex("a").acquire(PATIENCE);
    Connection connection = transaction();
    String show = "show idle_in_transaction_session_timeout";

    PostgresFence.check(connection, hold);
    assertThat(value(connection, show)).isEqualTo("90s");
    connection.commit();
    assertThat(value(connection, show)).isEqualTo("0");

    value(connection, "select set_config('idle_in_transaction_session_timeout', '1min', false)");
    PostgresFence.check(connection, hold);
    assertThat(value(connection, show)).isEqualTo("1min");
  }

  @Test
  void aFenceThatCouldProtectNothingIsRefused() throws Exception {
    Hold hold = client().mutex("a").acquire(PATIENCE);
    Hold inMemory = connect("memory://" + schema).mutex("a").acquire(PATIENCE);
    Connection autoCommit = closing(server.dataSource().getConnection());
    Connection readOnly = transaction();
    readOnly.setReadOnly(true);
    Connection elsewhere =
        closing(DriverManager.getConnection(server.jdbcUrl().replace("/postgres?", "/template1?")));
    elsewhere.setAutoCommit(false);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> PostgresFence.check(transaction(), inMemory))
        .withMessageContaining("client on PostgreSQL");
    assertThatIllegalStateException()
        .isThrownBy(() -> PostgresFence.check(autoCommit, hold))
        .withMessageContaining("auto-commit");
    assertThatThrownBy(() -> PostgresFence.check(readOnly, hold))
        .isInstanceOf(SQLException.class)
        .hasMessageContaining("read-only");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PostgresFence.check(elsewhere, hold))
        .withMessageContaining("does not have the locks");
  }

  /** Reads a counter and fences; after the query on its input it writes and commits. */
  public static final class Incrementer {
    private Incrementer() {}

    public static void main(String[] arguments) throws Exception {
      String counter = arguments[2] + ".counter";
      MutexClient client = MutexClient.connect(arguments[0]);
      Connection connection = DriverManager.getConnection(arguments[1]);
      connection.setAutoCommit(false);
      Hold hold = client.mutex("counter").acquire();
      long read = Long.parseLong(value(connection, "select n from " + counter));
      PostgresFence.check(connection, hold);
      System.out.println("fenced");
      try {
        value(connection, new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine());
        value(connection, "update %s set n = %d returning n".formatted(counter, read + 1));
        connection.commit();
        System.out.println("outcome committed");
      } catch (SQLException e) {
        System.out.println("outcome rolled back");
      }
      System.in.readAllBytes();
    }
  }
}
