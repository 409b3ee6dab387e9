package io.dmutex.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.Objects;

/** Makes sure that the database has a schema which this client understands and may use. */
final class Schema {
  static final int VERSION = 1;

  private static final String FILE = "io/dmutex/postgres/schema.sql";

  /** Reads the catalogue as a table, so that it sees what a rival has only just committed. */
  private static final String EXISTS =
      """
      exists (select from pg_proc p join pg_namespace n on n.oid = p.pronamespace
        where n.nspname = 'dmutex' and p.proname = 'schema_version')""";

  /** One statement that commits by itself, so a client that stalls cannot keep its rivals out. */
  private static final String CREATE =
      """
      do $create$ begin
        commit;
        set transaction isolation level read committed;
        perform pg_advisory_xact_lock(1684894841, 1);
        if not %s then
          execute $file$%s$file$;
        end if;
        commit;
      end $create$""";

  private static final String GRANTS =
      """
      grant usage on schema dmutex to ROLE; \
      grant select, insert, update, delete on all tables in schema dmutex to ROLE; \
      grant usage, update on sequence dmutex.numbers to ROLE""";

  private Schema() {}

  static void ensure(Session session, PostgresSettings settings) throws SQLException {
    if (!session.row(settings.sql("select " + EXISTS), row -> row.getBoolean(1))) {
      create(session, settings);
    }
    int found = session.row(settings.sql("select dmutex.schema_version()"), row -> row.getInt(1));
    if (found != VERSION) {
      throw new SQLException(
          ("the schema %s has version %d, and this client knows only version %d. Run the release of"
                  + " mutex-postgres that wrote it, or name another with the option schema")
              .formatted(settings.schema(), found, VERSION),
          SqlFailures.DENIED);
    }
  }

  /** Adds to a lack of rights what cures it. */
  static SQLException explain(SQLException e, PostgresSettings settings) {
    if (!SqlFailures.stateOf(e).equals("42501")) {
      return e;
    }
    return new SQLException(
        SqlFailures.reason(e) + ". Have the schema's owner run: " + settings.sql(GRANTS),
        SqlFailures.DENIED);
  }

  private static void create(Session session, PostgresSettings settings) throws SQLException {
    try {
      session.execute(settings.sql(CREATE.formatted(EXISTS, file())));
    } catch (SQLException e) {
      if (!SqlFailures.isDenial(e)) {
        throw e;
      }
      throw new SQLException(
          ("the locks' schema %s cannot be created: %s. Have an administrator run the file %s from"
                  + " the jar of mutex-postgres, and then: %s")
              .formatted(settings.schema(), SqlFailures.reason(e), FILE, settings.sql(GRANTS)),
          SqlFailures.DENIED);
    }
  }

  private static String file() {
    try (InputStream in = Objects.requireNonNull(Schema.class.getResourceAsStream("/" + FILE))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
