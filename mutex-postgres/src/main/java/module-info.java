/** Locks in PostgreSQL, and the fence for its transactions. */
// The driver has a stable name but no descriptor, and the starter is built after this module.
@SuppressWarnings({"requires-automatic", "module"})
module io.dmutex.postgres {
  requires transitive io.dmutex;
  requires transitive java.sql;
  requires org.postgresql.jdbc;
  requires org.slf4j;
  requires static com.zaxxer.hikari;

  // The driver needs these, and cannot say so itself.
  requires java.management;
  requires java.naming;
  requires static org.checkerframework.checker.qual;

  exports io.dmutex.postgres;
  // The driver makes our socket factory from its name.
  exports io.dmutex.postgres.internal to
      io.dmutex.spring,
      org.postgresql.jdbc;

  // So that a migration tool can read schema.sql.
  opens io.dmutex.postgres;

  provides io.dmutex.spi.BackendProvider with
      io.dmutex.postgres.internal.PostgresProvider;
}
