package io.dmutex.testkit.server;

import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.tls.Certificates;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A real PostgreSQL server: a container of {@code DMUTEX_POSTGRES_IMAGE} where a Docker engine
 * answers, and otherwise the one that is installed. {@code DMUTEX_POSTGRES_BIN} names a folder of
 * programs to run instead of either. Its URIs log in to the database {@code postgres}, as the
 * superuser {@code postgres} with a random password.
 *
 * <p>It runs with {@code fsync=off}, which loses nothing in a {@link #kill()}; a benchmark must
 * turn that {@linkplain Builder#setting on}. It grants at once, with no restart wait, until its
 * first restart.
 */
public final class PostgresServer extends TestServer {
  static final String USER = "postgres";
  static final String PROGRAMS = "DMUTEX_POSTGRES_BIN";

  private static final String DEFAULT_IMAGE = "postgres:18-alpine";
  private static final int IMAGE_PORT = 5432;

  private final Launcher launcher;
  private final String password;
  private final String tlsOptions;

  private PostgresServer(String host, int port, Launcher launcher, Builder settings) {
    super(host, port, launcher);
    this.launcher = launcher;
    password = settings.password;
    tlsOptions =
        settings.tls == null
            ? ""
            : "sslmode=verify-full&sslrootcert="
                + Uris.escape(settings.tls.certificates().caFile());
  }

  /** Starts a server and waits until it answers. Throws without Docker and PostgreSQL. */
  public static PostgresServer start() {
    return builder().start();
  }

  /** Starts a process on this machine. Does not look for Docker, and prints nothing. */
  public static PostgresServer startLocal() {
    return builder().local().start();
  }

  /** Returns a builder for a server with other settings. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns the superuser's password. */
  public String password() {
    return password;
  }

  /** Returns a JDBC URL, with the login among its options. */
  public String jdbcUrl() {
    return jdbcUrlAt(address());
  }

  /** Returns the same as {@link #jdbcUrl()}, for a client that goes through a proxy. */
  public String jdbcUrl(FaultProxy proxy) {
    return jdbcUrlAt(proxy.address());
  }

  /** Returns a source of new connections, which is no pool. */
  public DataSource dataSource() {
    return dataSourceAt(address());
  }

  /**
   * Runs statements as the superuser, on a connection of its own.
   *
   * @return the values of the first one's rows as text, in order and without nulls
   * @throws IllegalStateException with the server's words, if it refuses or does not answer
   */
  public List<String> sql(String statements) {
    try (Connection connection = dataSource().getConnection();
        Statement statement = connection.createStatement()) {
      List<String> values = new ArrayList<>();
      ResultSet rows = statement.execute(statements) ? statement.getResultSet() : null;
      while (rows != null && rows.next()) {
        for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
          Stream.ofNullable(rows.getString(column)).forEach(values::add);
        }
      }
      return values;
    } catch (SQLException e) {
      throw new IllegalStateException(this + ": " + e.getMessage(), e);
    }
  }

  @Override
  String uriAt(String address) {
    return Uris.with(
        "postgresql://%s:%s@%s/postgres".formatted(USER, password, address), tlsOptions);
  }

  @Override
  boolean answers() throws IOException {
    return answersAt(address());
  }

  boolean answersAt(String address) throws IOException {
    try (Connection connection = dataSourceAt(address).getConnection()) {
      return connection.isValid(0);
    } catch (SQLException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  String jdbcUrlAt(String address) {
    return Uris.with(
        "jdbc:postgresql://%s/postgres?user=%s&password=%s".formatted(address, USER, password),
        tlsOptions);
  }

  /** Has the next start without data copy the primary at that port, or none for 0. */
  void follow(int primaryPort) {
    ((LocalPostgres) launcher).follow(primaryPort);
  }

  private DataSource dataSourceAt(String address) {
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(jdbcUrlAt(address));
    return source;
  }

  /** Settings for a {@link PostgresServer}, or for both of a {@link PostgresReplication}. */
  public static final class Builder {
    private final String password = UUID.randomUUID().toString();
    private final Map<String, String> settings = new LinkedHashMap<>();
    private @Nullable ServerTls tls;
    private boolean local;

    private Builder() {
      // No slow disk may stall a lease, and a test may open a hundred clients.
      setting("fsync", "off").setting("max_connections", "300");
      // For a standby, which must catch up soon after a pause.
      setting("wal_keep_size", "256MB").setting("wal_retrieve_retry_interval", "100ms");
    }

    /** Sets a parameter, as in {@code setting("fsync", "on")}. It overrides the testkit's own. */
    public Builder setting(String name, String value) {
      settings.put(name, value);
      return this;
    }

    /** Offers TLS, from a local process. Its URIs then demand that, and trust the CA. */
    public Builder tls(Certificates certificates) {
      tls = new ServerTls(certificates, false);
      return local();
    }

    /** Starts a process on this machine even where there is a Docker engine. */
    public Builder local() {
      local = true;
      return this;
    }

    /** Starts the server and waits until it answers. */
    public PostgresServer start() {
      boolean named = !Source.setting(PROGRAMS, "").isEmpty();
      return startNew(local ? Source.LOCAL : named ? Source.LOCAL.announced() : Source.detect());
    }

    PostgresServer startNew(Source source) {
      PostgresServer server = create(source);
      server.startFirst();
      // Lock clients would otherwise take it for a server that may have lost its data.
      server.sql("alter role all set testkit.new_server = on");
      return server;
    }

    PostgresServer create(Source source) {
      int port = Ports.free();
      List<String> arguments = new ArrayList<>();
      settings.forEach((name, value) -> arguments.add("--" + name + "=" + value));
      Launcher launcher =
          source == Source.LOCAL
              ? new LocalPostgres(port, password, arguments, tls)
              : new ContainerLauncher(image(arguments), port, /* forks= */ true);
      return new PostgresServer(source.host(), port, launcher, this);
    }

    private ContainerLauncher.Image image(List<String> arguments) {
      return new ContainerLauncher.Image(
          Source.setting("DMUTEX_POSTGRES_IMAGE", DEFAULT_IMAGE),
          IMAGE_PORT,
          Stream.concat(Stream.of("postgres"), arguments.stream()).toList(),
          Map.of("POSTGRES_PASSWORD", password));
    }
  }
}
