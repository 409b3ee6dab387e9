package io.dmutex.postgres.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.MutexClients;
import io.dmutex.spi.Backend;
import io.dmutex.spi.Grant;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import javax.sql.DataSource;
import org.postgresql.PGConnection;
import org.postgresql.ds.common.BaseDataSource;

/** What a framework must know to choose this backend, and to fence transactions unasked. */
public final class PostgresLocks {
  /**
   * Names a database on one running server. A copy or a standby has the same stored ids, but not
   * the same start to the microsecond. Every role may ask this, and it cannot fail a transaction.
   */
  private static final String IDENTITY =
      "select extract(epoch from pg_postmaster_start_time()) || ' ' || current_database()";

  private PostgresLocks() {}

  /**
   * Tells whether a data source leads to PostgreSQL through pgjdbc. Unless it is the driver's own,
   * or a HikariCP pool with a PostgreSQL URL, that takes one of its connections for a moment.
   */
  public static boolean isPostgres(DataSource source) throws SQLException {
    String url = BorrowedDatabase.urlOf(source);
    if (source instanceof BaseDataSource || (url != null && url.startsWith("jdbc:postgresql:"))) {
      return true;
    }
    try (Connection connection = source.getConnection()) {
      return connection.isWrapperFor(PGConnection.class);
    }
  }

  /**
   * Tells whether a client's locks live in the database that a connection leads to. For another
   * backend or driver that costs nothing. Otherwise it is one query on the connection, and one on
   * the client's own the first time and whenever the answer is no.
   *
   * @throws MutexUnavailableException if the client's database does not answer
   */
  public static boolean liveIn(Connection connection, MutexClient client) throws SQLException {
    return liveIn(connection, MutexClients.backendOf(client));
  }

  /** Does the same for the client that a hold is from. */
  public static boolean liveIn(Connection connection, Hold hold) throws SQLException {
    return liveIn(connection, Grant.of(hold).stream().findFirst().map(Grant::backend));
  }

  private static boolean liveIn(Connection connection, Optional<Backend> found)
      throws SQLException {
    if (!(found.orElse(null) instanceof PostgresBackend backend)
        || !connection.isWrapperFor(PGConnection.class)) {
      return false;
    }
    String theirs = Session.query(connection, IDENTITY, row -> row.getString(1)).get(0);
    return theirs.equals(backend.identity) || theirs.equals(askAgain(backend));
  }

  private static String askAgain(PostgresBackend backend) {
    CompletableFuture<String> answer =
        backend.admin.ask(session -> session.row(IDENTITY, row -> row.getString(1)));
    try {
      String identity = answer.orTimeout(backend.timing().timeout().toNanos(), NANOSECONDS).join();
      backend.identity = identity;
      return identity;
    } catch (CompletionException e) {
      throw new MutexUnavailableException(
          "Could not find out which database has the locks: %s is unavailable"
              .formatted(backend.describe()),
          e.getCause());
    }
  }
}
