package io.dmutex.postgres.internal;

import com.zaxxer.hikari.HikariDataSource;
import io.dmutex.internal.lease.Intervals;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The database behind the application's {@link DataSource}. Where it can, it goes past the pool: a
 * small pool cannot spare two connections, and an exhausted one cannot replace a broken one.
 */
public final class BorrowedDatabase implements Database {
  private static final Logger LOG = LoggerFactory.getLogger(BorrowedDatabase.class);
  private static final boolean HAS_HIKARI = hasHikari();

  private final DataSource source;
  private final Intervals intervals;

  /** Opens nothing yet. */
  public BorrowedDatabase(DataSource source, Intervals intervals) {
    this.source = source;
    this.intervals = intervals;
  }

  @Override
  public Session connect() throws SQLException {
    try {
      Connection own = HAS_HIKARI ? Hikari.connectBeside(source, intervals) : null;
      if (own != null) {
        return Session.open(own, /* lent= */ false, intervals);
      }
    } catch (SQLException e) {
      if (!SqlFailures.isDenial(e)) {
        throw e;
      }
      LOG.debug("The pool's settings do not log in; taking one of its connections instead");
    }
    return Session.open(source.getConnection(), /* lent= */ true, intervals);
  }

  @Override
  public String describe() {
    return "the application's PostgreSQL";
  }

  /** Returns the source's JDBC URL, if that can be had without connecting. */
  static @Nullable String urlOf(DataSource source) {
    return HAS_HIKARI ? Hikari.urlOf(source) : null;
  }

  private static boolean hasHikari() {
    try {
      Class<?> pool =
          Class.forName(
              "com.zaxxer.hikari.HikariDataSource", false, BorrowedDatabase.class.getClassLoader());
      // On the module path, a pool that is on the class path is out of sight until this is said.
      BorrowedDatabase.class.getModule().addReads(pool.getModule());
      return true;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  /** A class of its own, which is loaded only where HikariCP is. */
  private static final class Hikari {
    static @Nullable String urlOf(DataSource source) {
      HikariDataSource pool = poolOf(source);
      return pool == null ? null : pool.getJdbcUrl();
    }

    /** Connects as the pool would, with its latest password; null if its settings do not tell. */
    static @Nullable Connection connectBeside(DataSource source, Intervals intervals)
        throws SQLException {
      HikariDataSource pool = poolOf(source);
      if (pool == null || pool.getJdbcUrl() == null) {
        return null;
      }
      Properties properties = UriDatabase.driverDefaults(intervals);
      pool.getDataSourceProperties()
          .forEach((name, value) -> properties.put(name.toString(), value.toString()));
      if (pool.getUsername() != null) {
        properties.put("user", pool.getUsername());
      }
      if (pool.getPassword() != null) {
        properties.put("password", pool.getPassword());
      }
      Dialer.chooseSockets(properties);
      // It is null too for the URL of a driver that wraps pgjdbc.
      Connection connection = new Driver().connect(pool.getJdbcUrl(), properties);
      if (connection != null && pool.getConnectionInitSql() != null) {
        try (Statement statement = connection.createStatement()) {
          statement.execute(pool.getConnectionInitSql());
        } catch (SQLException e) {
          connection.close();
          throw e;
        }
      }
      return connection;
    }

    private static @Nullable HikariDataSource poolOf(DataSource source) {
      try {
        HikariDataSource pool =
            source.isWrapperFor(HikariDataSource.class)
                ? source.unwrap(HikariDataSource.class)
                : null;
        // Either of these goes before a URL.
        return pool == null || pool.getDataSource() != null || pool.getDataSourceClassName() != null
            ? null
            : pool;
      } catch (SQLException | UnsupportedOperationException doesNotSay) {
        return null;
      }
    }
  }
}
