package io.dmutex.postgres;

import static java.util.Objects.requireNonNull;

import io.dmutex.MutexClient;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.postgres.internal.BorrowedDatabase;
import io.dmutex.postgres.internal.Database;
import io.dmutex.postgres.internal.PostgresBackend;
import io.dmutex.postgres.internal.PostgresSettings;
import io.dmutex.postgres.internal.PostgresUri;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * Builds a {@link MutexClient} on PostgreSQL, from a URI or with the application's own {@link
 * DataSource}. A client uses two connections, however many locks it has.
 *
 * <p>A builder is not thread-safe. It may build any number of clients. A value that is out of range
 * is an {@link IllegalArgumentException}.
 */
public final class PostgresMutexBuilder {
  private final Database.Factory database;
  private PostgresSettings settings;

  private PostgresMutexBuilder(Database.Factory database, PostgresSettings settings) {
    this.database = database;
    this.settings = settings;
  }

  /**
   * Starts from a {@code postgresql://} or {@code postgres://} URI, or a {@code jdbc:postgresql:}
   * URL. Its options are the builder's first values.
   *
   * @throws IllegalArgumentException if the URI is bad
   */
  public static PostgresMutexBuilder fromUri(String uri) {
    PostgresUri postgres = PostgresUri.of(MutexUri.parse(uri));
    return new PostgresMutexBuilder(postgres::database, postgres.settings());
  }

  /**
   * Starts from the application's data source, which must lead to a primary through pgjdbc. A
   * HikariCP pool only lends its settings, with which the lock client opens connections of its own.
   * From any other source it takes its connections once, and keeps them. The source is never closed
   * or reconfigured; close it after the lock client.
   */
  public static PostgresMutexBuilder borrowDataSource(DataSource dataSource) {
    requireNonNull(dataSource, "dataSource");
    return new PostgresMutexBuilder(
        (intervals, threads) -> new BorrowedDatabase(dataSource, intervals),
        PostgresSettings.DEFAULT);
  }

  /** Sets the schema that has the locks and nothing else; {@code dmutex} by default. */
  public PostgresMutexBuilder schema(String schema) {
    settings = settings.withSchema(requireNonNull(schema, "schema"));
    return this;
  }

  /** Sets how long a dead holder blocks the others; 10 seconds by default. */
  public PostgresMutexBuilder lease(Duration lease) {
    settings = settings.withClient(settings.client().withLease(lease));
    return this;
  }

  /** Sets the bound on calls that have no {@code maxWait}; 5 seconds by default. */
  public PostgresMutexBuilder timeout(Duration timeout) {
    settings = settings.withClient(settings.client().withTimeout(timeout));
    return this;
  }

  /**
   * Sets how long a transaction may be idle after {@link PostgresFence#check}, before the server
   * rolls it back; the lease by default.
   */
  public PostgresMutexBuilder fenceTimeout(Duration timeout) {
    settings = settings.withFenceTimeout(requireNonNull(timeout, "timeout"));
    return this;
  }

  /**
   * Adds a number to every fencing token, to keep tokens rising after a move from another store.
   * The server remembers the highest floor, and every client uses that.
   */
  public PostgresMutexBuilder tokenFloor(long floor) {
    settings = settings.withClient(settings.client().withTokenFloor(floor));
    return this;
  }

  /**
   * Sets how long a server grants nothing after it may have forgotten its locks, as in a crash or a
   * failover. By default that follows from the longest lease in use. Anything shorter than that
   * lease can give two holders: zero is for throwaway servers.
   */
  public PostgresMutexBuilder restartWait(Duration wait) {
    settings = settings.withClient(settings.client().withRestartWait(wait));
    return this;
  }

  /** Returns a new client, without waiting for the server. */
  public MutexClient build() {
    PostgresSettings fixed = settings;
    return MutexClients.open(() -> PostgresBackend.open(database, fixed));
  }
}
