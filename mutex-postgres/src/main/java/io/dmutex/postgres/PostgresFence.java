package io.dmutex.postgres;

import static java.util.Objects.requireNonNull;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.postgres.internal.PostgresBackend;
import io.dmutex.spi.Grant;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/**
 * Ties a transaction to a lock that lives in the same database, so that a holder that is paused
 * past its lease can overwrite nobody's work. The application's tables need no token column.
 */
public final class PostgresFence {
  /** No such schema, and no such function. */
  private static final Set<String> NO_LOCKS_HERE = Set.of("3F000", "42883");

  private PostgresFence() {}

  /**
   * Returns only if the hold has not ended. Nobody whom the hold excludes is then granted the lock
   * until the connection's transaction has ended, even if the hold is lost or closed before that.
   *
   * <p>It protects all that the transaction has done since the grant, so the best place for it is
   * just before the commit. From then on, a transaction that is idle for longer than the client's
   * {@linkplain PostgresMutexBuilder#fenceTimeout fence time-out} is rolled back by the server, and
   * loses its connection.
   *
   * @param connection to the database that has the locks, in a transaction that is not read-only.
   *     Above READ COMMITTED, the transaction must have begun after the grant.
   * @param hold of any kind, from a client on PostgreSQL
   * @throws MutexLostException if the hold has ended; roll the transaction back
   * @throws IllegalArgumentException if the hold is not from PostgreSQL, or the database has no
   *     locks
   * @throws IllegalStateException if the connection is in auto-commit mode
   * @throws SQLException if the database refuses or does not answer
   */
  public static void check(Connection connection, Hold hold) throws SQLException {
    requireNonNull(connection, "connection");
    List<Grant> grants = Grant.of(requireNonNull(hold, "hold"));
    if (grants.isEmpty() || !(grants.get(0).backend() instanceof PostgresBackend backend)) {
      throw new IllegalArgumentException(
          "Only a hold from a client on PostgreSQL can fence a transaction, and not: " + hold);
    }
    if (connection.getAutoCommit()) {
      throw new IllegalStateException(
          "A fence lasts as long as its transaction, and this connection is in auto-commit mode");
    }
    hold.ensureValid();
    boolean fenced;
    try {
      fenced = backend.fence(connection, grants);
    } catch (SQLException e) {
      hold.ensureValid(); // Above READ COMMITTED, a row that has gone is a serialisation failure.
      if (NO_LOCKS_HERE.contains(String.valueOf(e.getSQLState()))) {
        throw new IllegalArgumentException(
            "The connection's database does not have the locks of " + backend.describe(), e);
      }
      throw e;
    }
    // A standby that lagged may have brought back the row of a hold that ended meanwhile.
    hold.ensureValid();
    if (!fenced) {
      throw new MutexLostException(
          hold
              + " is not in force in this transaction: it was broken or lost in the server, or the"
              + " transaction's snapshot is older than the grant, or this is another database");
    }
  }
}
