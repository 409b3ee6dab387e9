package io.dmutex.postgres.internal;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.lease.Intervals;
import java.sql.SQLException;

/** Where one client's connections come from. */
public interface Database {
  /** Makes one for each client. */
  @FunctionalInterface
  interface Factory {
    /** Opens nothing yet. */
    Database create(Intervals intervals, DaemonThreads threads);
  }

  /** Opens a connection to the primary. It blocks. */
  Session connect() throws SQLException;

  /** Says where the database is, for messages. */
  String describe();

  /** Ends, where it can, the attempts to connect that are under way. */
  default void close() {}
}
