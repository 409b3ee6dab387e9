package io.dmutex.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.concurrent.SystemScheduler;
import io.dmutex.internal.concurrent.Waits;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.internal.lease.LeaseDriver;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.Grant;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** One client's parts, put together. */
public final class PostgresBackend implements Backend {
  private final PostgresSettings settings;
  private final SystemScheduler scheduler;
  private final Database database;
  private final PostgresStore store;
  private final LeaseDriver locks;
  final Admin admin;

  /** What {@link PostgresLocks} last heard from this client's own connection. */
  volatile String identity = "";

  private PostgresBackend(Database.Factory factory, PostgresSettings settings) {
    this.settings = settings;
    DaemonThreads threads = new DaemonThreads();
    Intervals intervals = new Intervals(settings.client().timing());
    scheduler = new SystemScheduler(threads, "postgres");
    database = factory.create(intervals, threads);
    store = new PostgresStore(database, settings, scheduler, threads);
    locks = new LeaseDriver(scheduler, intervals, List.of(store), LeaseDriver.queue(false));
    admin = new Admin(store, settings, scheduler);
  }

  /** Opens a backend, and begins to connect. */
  public static Backend open(Database.Factory database, PostgresSettings settings) {
    PostgresBackend backend = new PostgresBackend(database, settings);
    backend.locks.start();
    return backend;
  }

  /** Locks the grants' rows in the connection's transaction, and tells whether all are there. */
  public boolean fence(Connection connection, List<Grant> grants) throws SQLException {
    // A fence outlasts its hold, so only the server can tell when the next may begin.
    Waits.awaitUninterruptibly(locks.stopPassing(), timing().timeout().toNanos());
    return Session.query(
            connection,
            settings.sql("select dmutex.fence(?, ?::uuid[], ?, ?)"),
            row -> row.getBoolean(1),
            grants.stream().map(grant -> grant.name().getBytes(UTF_8)).toArray(byte[][]::new),
            grants.stream().map(Grant::id).toArray(String[]::new),
            grants.stream().mapToLong(Grant::token).toArray(),
            settings.fenceTimeout().toMillis())
        .get(0);
  }

  @Override
  public Timing timing() {
    return settings.client().timing();
  }

  @Override
  public String describe() {
    return database.describe();
  }

  @Override
  public String describeNamespace() {
    return "schema " + settings.schema();
  }

  @Override
  public boolean passesLocally() {
    return locks.passes();
  }

  @Override
  public void together(Runnable requests) {
    scheduler.execute(requests);
  }

  @Override
  public Attempt request(LockRequest request, LockListener listener) {
    return locks.request(request, listener);
  }

  @Override
  public BackendAdmin admin() {
    return admin;
  }

  @Override
  public void close() {
    locks.close().join();
    scheduler.stop();
    store.awaitClosed();
  }
}
