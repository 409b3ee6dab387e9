package io.dmutex.postgres.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.internal.lease.Intervals;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection to the primary, in auto-commit mode. Behind a pooler it keeps nothing on the
 * server, not even a named statement. Only {@link #abort} is thread-safe.
 */
public final class Session {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);
  private static final int OLDEST_VERSION = 14;

  private final Connection connection;
  private final PGConnection driver;

  /** Whether it goes back to the application's pool, and so must be left as it was found. */
  final boolean lent;

  private final boolean autoCommitBefore;
  private final int timeoutBefore;
  private final int thresholdBefore;

  /** Whether something like PgBouncer stands before the server. */
  boolean pooled;

  /** Whether the server, or at least its first proxy, is on this machine. */
  boolean loopback;

  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private Session(Connection connection, boolean lent) throws SQLException {
    if (!connection.isWrapperFor(PGConnection.class)) {
      throw new SQLException("the data source does not lead to PostgreSQL", SqlFailures.DENIED);
    }
    this.connection = connection;
    this.lent = lent;
    driver = connection.unwrap(PGConnection.class);
    autoCommitBefore = connection.getAutoCommit();
    timeoutBefore = connection.getNetworkTimeout();
    thresholdBefore = driver.getPrepareThreshold();
  }

  /** Takes over a connection, and closes it if it is not fit for locks. */
  static Session open(Connection connection, boolean lent, Intervals intervals)
      throws SQLException {
    Session session = null;
    try {
      session = new Session(connection, lent);
      session.greet(intervals);
      return session;
    } catch (SQLException | RuntimeException e) {
      if (session == null) {
        connection.close();
      } else {
        session.close();
      }
      throw e;
    }
  }

  /** Runs a query on anybody's connection. */
  static <T> List<T> query(
      Connection connection, String sql, RowReader<T> reader, @Nullable Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      List<T> values = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          values.add(reader.read(rows));
        }
      }
      return values;
    }
  }

  <T> List<T> rows(String sql, RowReader<T> reader, @Nullable Object... parameters)
      throws SQLException {
    return query(connection, sql, reader, parameters);
  }

  <T> T row(String sql, RowReader<T> reader, @Nullable Object... parameters) throws SQLException {
    return rows(sql, reader, parameters).get(0);
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Waits up to that long for notifications. */
  List<PGNotification> notifications(int millis) throws SQLException {
    PGNotification[] received = driver.getNotifications(millis);
    return received == null ? List.of() : List.of(received);
  }

  /** Sets how long the server may be silent. */
  void setTimeout(long nanos) throws SQLException {
    connection.setNetworkTimeout(Runnable::run, (int) NANOSECONDS.toMillis(nanos));
  }

  /** Breaks the connection, and so any call that is blocked on it. */
  void abort() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException | RuntimeException e) {
      LOG.debug("Could not abort a connection: {}", e.toString());
    }
  }

  void close() {
    try (connection) {
      if (lent) {
        driver.setPrepareThreshold(thresholdBefore);
        // On a broken connection these fail, which tells its pool to discard it.
        connection.setNetworkTimeout(Runnable::run, timeoutBefore);
        connection.setAutoCommit(autoCommitBefore);
      }
    } catch (SQLException e) {
      LOG.debug("Could not close a connection: {}", SqlFailures.reason(e));
    }
  }

  private void greet(Intervals intervals) throws SQLException {
    driver.setPrepareThreshold(0);
    setTimeout(intervals.connectTimeout());
    connection.setAutoCommit(true);
    int version = connection.getMetaData().getDatabaseMajorVersion();
    if (version < OLDEST_VERSION) {
      throw new SQLException(
          "locks need PostgreSQL %d or later, and this is %d".formatted(OLDEST_VERSION, version),
          SqlFailures.DENIED);
    }
    String hosts = String.valueOf(connection.getMetaData().getURL());
    loopback =
        hosts.matches("(?i)jdbc:postgresql://((localhost|127[.\\d]+|\\[::1])(:\\d+)?,?)+/.*");
    // A pooler gives its client a process id of its own making.
    pooled =
        row(
            "select current_setting('transaction_read_only')::boolean, pg_backend_pid()",
            row -> {
              if (row.getBoolean(1)) {
                throw new SQLException(
                    "it is a standby or read-only, and locks need the primary",
                    SqlFailures.STANDBY);
              }
              return row.getInt(2) != driver.getBackendPID();
            });
    driver.setPrepareThreshold(pooled ? 0 : thresholdBefore);
  }
}
