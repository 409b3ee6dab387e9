package io.dmutex.spring.internal.transaction;

import io.dmutex.Hold;
import io.dmutex.postgres.PostgresFence;
import io.dmutex.postgres.internal.PostgresLocks;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.ConnectionHolder;

/**
 * Has PostgreSQL keep a transaction's locks from their next holders until it has ended, if they
 * live in its database. Loaded only with spring-jdbc and mutex-postgres.
 */
final class CommitFence {
  private static final String TASK = "Fencing the transaction with its locks";
  private static final String SERIALIZATION_FAILURE = "40001";

  private CommitFence() {}

  /**
   * Fences each JDBC connection among a transaction's resources. It never throws a {@code
   * TransactionException}, after which Spring would not roll back.
   */
  static void raise(Collection<Object> resources, List<Hold> holds) {
    try {
      for (Object resource : resources) {
        if (resource instanceof ConnectionHolder bound && bound.getConnectionHandle() != null) {
          raise(bound.getConnection(), holds);
        }
      }
    } catch (SQLException e) {
      // Spring's translator would call a missing right bad grammar, and drop the server's words.
      throw SERIALIZATION_FAILURE.equals(e.getSQLState())
          ? new CannotAcquireLockException(TASK + ": " + e.getMessage(), e)
          : new UncategorizedSQLException(TASK, null, e);
    }
  }

  private static void raise(Connection connection, List<Hold> holds) throws SQLException {
    for (Hold hold : holds) {
      if (PostgresLocks.liveIn(connection, hold) && canWrite(connection)) {
        PostgresFence.check(connection, hold);
      }
    }
  }

  /** A driver may be set to ignore the read-only flag, so only the server's word counts. */
  private static boolean canWrite(Connection connection) throws SQLException {
    if (connection.getAutoCommit()) {
      return false; // It is used beside the transaction, and has nothing left to commit.
    }
    if (!connection.isReadOnly()) {
      return true;
    }
    try (Statement statement = connection.createStatement();
        ResultSet readOnly = statement.executeQuery("show transaction_read_only")) {
      return readOnly.next() && !readOnly.getBoolean(1);
    }
  }
}
