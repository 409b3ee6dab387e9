package io.dmutex.comparison.subject;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.springframework.jdbc.datasource.DataSourceUtils;

/**
 * {@code pg_advisory_lock} on a pooled connection that the hold keeps. It writes no row and has no
 * lease or token, so no lock on PostgreSQL can be much faster.
 */
final class AdvisoryLocks implements Locks {
  private final Database database;

  AdvisoryLocks(Database database) {
    this.database = database;
  }

  @Override
  public Named named(String name) {
    return () -> {
      Connection connection = connect();
      try {
        call(connection, "select pg_advisory_lock(hashtextextended(?, 0))", name);
      } catch (IllegalStateException e) {
        giveBack(connection);
        throw e;
      }
      return () -> {
        try {
          call(connection, "select pg_advisory_unlock(hashtextextended(?, 0))", name);
        } finally {
          giveBack(connection);
        }
      };
    };
  }

  @Override
  public void close() {
    database.close();
  }

  private Connection connect() {
    return DataSourceUtils.getConnection(database.source());
  }

  private void giveBack(Connection connection) {
    DataSourceUtils.releaseConnection(connection, database.source());
  }

  private static void call(Connection connection, String sql, String name) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setString(1, name);
      statement.execute();
    } catch (SQLException e) {
      throw new IllegalStateException("The advisory lock failed: " + e, e);
    }
  }
}
