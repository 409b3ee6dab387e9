package io.dmutex.comparison.subject;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.zaxxer.hikari.HikariDataSource;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** The connection pool of one rival's client, made from a {@code postgresql://} URI. */
public final class Database implements AutoCloseable {
  /** How long the rivals that poll wait between tries: half of Spring's default. */
  static final Duration POLL = Duration.ofMillis(50);

  /** More than any workload has threads, so that none waits for a connection. */
  private static final int CONNECTIONS = 40;

  private final HikariDataSource pool = new HikariDataSource();
  private final Duration lease;

  /** Connects when it is first used. */
  public Database(String text) {
    MutexUri uri = MutexUri.parse(text);
    lease = uri.settings().timing().lease();
    String hosts =
        uri.addresses(Family.POSTGRESQL.defaultPort()).stream()
            .map(Address::toString)
            .collect(joining(","));
    pool.setJdbcUrl("jdbc:postgresql://" + hosts + "/" + URLEncoder.encode(uri.path(), UTF_8));
    uri.user().ifPresent(pool::setUsername);
    uri.password().ifPresent(pool::setPassword);
    pool.setMinimumIdle(0);
    pool.setMaximumPoolSize(CONNECTIONS);
  }

  /** Begins a transaction that lasts until this is closed, and keeps every dead row from now on. */
  public void beginLongTransaction() throws SQLException {
    Connection connection = pool.getConnection();
    connection.setAutoCommit(false);
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    try (Statement statement = connection.createStatement()) {
      statement.execute("select 1"); // The first statement takes the snapshot.
    }
  }

  /** Closes the connections, also those that are in use. */
  @Override
  public void close() {
    pool.close();
  }

  DataSource source() {
    return pool;
  }

  Duration lease() {
    return lease;
  }

  /** Clients take turns, since two that create one table at once can fail. */
  void createTable(String definition) {
    new JdbcTemplate(pool)
        .execute(
            "select pg_advisory_xact_lock(hashtext('compare')); create table if not exists "
                + definition);
  }
}
