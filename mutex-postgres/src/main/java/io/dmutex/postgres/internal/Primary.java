package io.dmutex.postgres.internal;

import io.dmutex.internal.config.Address;
import java.sql.SQLException;

/**
 * What tells one primary from another, among the hosts of a URI.
 *
 * @param startedAt the same by every route to one running server
 * @param timeline rises with each promotion; 0 if the server does not say
 */
record Primary(Address address, String startedAt, long timeline) {
  static Primary of(Address address, Session session) throws SQLException {
    String startedAt =
        session.row(
            "select extract(epoch from pg_postmaster_start_time())", row -> row.getString(1));
    return new Primary(address, startedAt, timelineOf(session));
  }

  boolean isSameServerAs(Primary other) {
    return startedAt.equals(other.startedAt);
  }

  /** At its own address, an earlier timeline is a restored backup or a new server. */
  boolean hasReplaced(Primary other) {
    return other.timeline != 0 && other.timeline < timeline && !address.equals(other.address);
  }

  private static long timelineOf(Session session) throws SQLException {
    try {
      return session.row(
          "select left(pg_walfile_name(pg_current_wal_lsn()), 8)",
          row -> Long.parseLong(row.getString(1), 16));
    } catch (SQLException e) {
      if (SqlFailures.mayHaveRun(e)) {
        throw e; // The connection has failed.
      }
      return 0; // Some managed servers refuse these functions.
    }
  }
}
