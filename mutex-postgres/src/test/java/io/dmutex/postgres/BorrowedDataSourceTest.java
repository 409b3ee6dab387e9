package io.dmutex.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.postgres.internal.PostgresLocks;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

class BorrowedDataSourceTest extends PostgresTestBase {
  /** How long a closing client waits for its threads, before it aborts their connections. */
  private static final Duration CLOSE_GRACE = Duration.ofMillis(300);

  @Test
  void theManualsExample() throws Exception {
    String url = newDatabase();
    HikariDataSource dataSource = closing(new HikariDataSource());
    dataSource.setJdbcUrl(url);
    dataSource.setMaximumPoolSize(1);
    Connection direct = closing(DriverManager.getConnection(url));
    direct.createStatement().execute("create table stock as select 'pens' as item, 5 as count");

    MutexClient client = PostgresMutexBuilder.borrowDataSource(dataSource).build();
    closing(client);
    try (Hold hold = client.mutex("stock:pens").acquire(Duration.ofSeconds(5));
        Connection connection = dataSource.getConnection()) {
      connection.setAutoCommit(false);
      sellOne(connection, "pens");
      PostgresFence.check(connection, hold);
      connection.commit();
    }

    assertThat(value(direct, "select count from stock")).isEqualTo("4");
  }

  @Test
  void anExhaustedHikariPoolLosesNoHoldEvenWhenConnectionsBreak() throws Exception {
    sql("create role # superuser login password 'first'");
    HikariDataSource pool = closing(new HikariDataSource());
    pool.setJdbcUrl("jdbc:postgresql://" + server.address() + "/postgres");
    pool.setUsername(schema);
    pool.setPassword("first");
    pool.setAutoCommit(false);
    pool.setMaximumPoolSize(1);
    closing(pool.getConnection());
    Hold hold = borrow(pool).mutex("a").acquire(PATIENCE);

    sql("alter role # password 'second'");
    pool.getHikariConfigMXBean().setPassword("second");
    sql(
        "select pg_terminate_backend(pid) from pg_stat_activity where usename = '#' and application_name = 'dmutex'");

    assertOutlastsItsDeadline(hold);
  }

  @Test
  void fromAnotherPoolItKeepsTwoConnectionsAndReturnsThemAsTheyWere() throws Exception {
    BlockingQueue<Connection> idle = new LinkedBlockingQueue<>();
    for (int i = 0; i < 2; i++) {
      Connection connection =
          closing(DriverManager.getConnection(server.jdbcUrl() + "&ApplicationName=" + schema));
      connection.setAutoCommit(false);
      idle.add(connection);
    }
    Queue<Long> abortedAt = new ConcurrentLinkedQueue<>();
    MutexClient client = borrow(sourceOf(() -> returningTo(idle, idle.take(), abortedAt)));
    Hold hold = client.mutex("a").acquire(PATIENCE);
    awaitSubscriptions(1);

    assertThat(idle).isEmpty();
    assertOutlastsItsDeadline(hold);
    long graceEnds = System.nanoTime() + CLOSE_GRACE.toNanos();
    client.close();

    // Only a close that has run out of patience returns before the connections do.
    if (abortedAt.isEmpty()) {
      assertThat(idle).hasSize(2);
    }
    await().until(() -> idle.size() == 2);
    assertThat(abortedAt).as("aborts within the grace").noneMatch(at -> at - graceEnds < 0);
    for (Connection connection : idle) {
      assertThat(connection.getAutoCommit()).isFalse();
      assertThat(connection.getNetworkTimeout()).isZero();
      assertThat(value(connection, "select count(*) from pg_listening_channels()")).isEqualTo("0");
    }
  }

  @Test
  void aSourcesOwnErrorShowsNoUrl() {
    DataSource broken = sourceOf(() -> DriverManager.getConnection("jdbc:none:x?password=hunter2"));

    assertThatThrownBy(() -> borrow(broken).mutex("a").tryAcquire())
        .hasMessageContaining("No suitable driver")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aFrameworkCanAskWhereTheLocksLive() throws Exception {
    MutexClient client = client();
    Hold hold = client.mutex("a").acquire(PATIENCE);
    Connection same = transaction();
    Connection other =
        closing(DriverManager.getConnection(server.jdbcUrl().replace("/postgres?", "/template1?")));
    Connection foreign = proxy(Connection.class, (self, method, arguments) -> false);

    assertThat(PostgresLocks.liveIn(same, client)).isTrue();
    assertThat(PostgresLocks.liveIn(same, hold)).isTrue();
    assertThat(PostgresLocks.liveIn(other, client)).isFalse();
    assertThat(PostgresLocks.liveIn(foreign, client)).isFalse();
    assertThat(PostgresLocks.liveIn(same, connect("memory://" + schema))).isFalse();
    assertThat(PostgresLocks.isPostgres(sourceOf(server.dataSource()::getConnection))).isTrue();
    assertThat(PostgresLocks.isPostgres(sourceOf(() -> foreign))).isFalse();
    assertThatThrownBy(() -> borrow(sourceOf(() -> foreign)).mutex("a").acquire())
        .hasMessageContaining("does not lead to PostgreSQL");
  }

  private static void sellOne(Connection connection, String item) throws SQLException {
    try (PreparedStatement update =
        connection.prepareStatement("update stock set count = count - 1 where item = ?")) {
      update.setString(1, item);
      update.execute();
    }
  }

  private MutexClient borrow(DataSource source) {
    return closing(
        PostgresMutexBuilder.borrowDataSource(source)
            .schema(schema)
            .lease(Duration.ofSeconds(3))
            .build());
  }

  private void assertOutlastsItsDeadline(Hold hold) {
    String deadline = sql("select expires from #.attempts").get(0);
    await().until(() -> sql("select now() > '" + deadline + "'").equals(List.of("t")));
    hold.ensureValid();
  }

  private static DataSource sourceOf(Callable<Connection> connections) {
    return proxy(
        DataSource.class,
        (self, method, arguments) ->
            method.getName().equals("getConnection") ? connections.call() : (Object) false);
  }

  /**
   * Wraps a connection as a pool does that resets nothing. It only notes an abort, so that a thread
   * which is slow to close still shows how it leaves the connection.
   */
  private static Connection returningTo(
      BlockingQueue<Connection> idle, Connection connection, Queue<Long> abortedAt) {
    return proxy(
        Connection.class,
        (self, method, arguments) -> {
          try {
            return switch (method.getName()) {
              case "close" -> idle.add(connection);
              case "abort" -> abortedAt.add(System.nanoTime());
              default -> method.invoke(connection, arguments);
            };
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
