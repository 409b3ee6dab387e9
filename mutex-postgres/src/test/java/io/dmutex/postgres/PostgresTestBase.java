package io.dmutex.postgres;

import io.dmutex.MutexClient;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.ServerExtension;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tests share one server. Each has a schema of its own, and its clients go by that name. */
@ExtendWith(ServerExtension.class)
abstract class PostgresTestBase extends ClientTestBase {
  final String schema = "s" + UUID.randomUUID().toString().replace("-", "");
  PostgresServer server;

  @BeforeEach
  final void useSharedServer(PostgresServer shared) {
    server = shared;
  }

  final String own(String uri) {
    return Uris.with(uri, "schema=" + schema + "&application_name=" + schema);
  }

  final MutexClient client(String... options) {
    return connect(own(server.uri()), options);
  }

  final MutexClient client(FaultProxy proxy, String... options) {
    return connect(own(server.uri(proxy)), options);
  }

  /**
   * Opens the test's first client, and returns once its start-up work is over. A subscription comes
   * up in the background, and the client then reviews the server and asks after all of its locks.
   */
  final MutexClient quietClient() {
    MutexClient client = client("lease=1h");
    String reviewsSinceListening =
        """
        select count(*) from pg_stat_activity review, pg_stat_activity listener
        where review.query like 'call #.review%' and trim(listener.query) = 'listen #'
          and review.query_start > listener.query_start""";
    await().until(() -> number(reviewsSinceListening) == 1);
    return client;
  }

  /** A '#' stands for the test's schema. */
  final List<String> sql(String statements) {
    return server.sql(statements.replace("#", schema));
  }

  final long number(String query) {
    return Long.parseLong(sql(query).get(0));
  }

  final long connections() {
    return number("select count(*) from pg_stat_activity where application_name = '#'");
  }

  final void endConnections() {
    sql("select pg_terminate_backend(pid) from pg_stat_activity where application_name = '#'");
  }

  final void awaitSubscriptions(int count) {
    String listeners =
        "select count(*) from pg_stat_activity where trim(query) = 'listen #' and state = 'idle'";
    await().until(() -> number(listeners) == count);
  }

  /** Creates a role that has no rights, with the schema's name, and returns its URI. */
  final String newRole() {
    sql("create role # login password 'hunter2'");
    return own("postgresql://%s:hunter2@%s/postgres".formatted(schema, server.address()));
  }

  /** Creates a database with the schema's name, and returns its JDBC URL. */
  final String newDatabase() {
    // Not from template1, which cannot be copied while another test is connected to it.
    sql("create database # template template0");
    return server.jdbcUrl().replace("/postgres?", "/" + schema + "?");
  }

  /** Returns a client's URI for the database of {@link #newDatabase}. */
  final String inOwnDatabase(String uri) {
    return own(uri.replaceFirst("/postgres$", "/" + schema));
  }

  final Connection transaction() throws SQLException {
    Connection connection = closing(server.dataSource().getConnection());
    connection.setAutoCommit(false);
    return connection;
  }

  /** Begins a transaction whose snapshot is taken now. */
  final Connection snapshot() throws SQLException {
    Connection connection = transaction();
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    value(connection, "select 1");
    return connection;
  }

  static String value(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getString(1);
    }
  }
}
