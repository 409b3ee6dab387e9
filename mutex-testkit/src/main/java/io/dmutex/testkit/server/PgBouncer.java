package io.dmutex.testkit.server;

import io.dmutex.testkit.proxy.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The installed {@code pgbouncer} in transaction mode, in front of a {@link PostgresServer} without
 * TLS. Closing it leaves that server running.
 */
public final class PgBouncer extends TestServer {
  private static final String CONFIGURATION =
      """
      [databases]
      * = host=%s port=%d

      [pgbouncer]
      listen_addr = %s
      listen_port = %d
      unix_socket_dir =
      auth_type = scram-sha-256
      auth_file = %s
      pool_mode = transaction
      max_client_conn = 500
      ignore_startup_parameters = extra_float_digits
      ; The default of 15 s would outlast a test's restart of the server.
      server_login_retry = 0.1
      """;

  private final PostgresServer server;

  private PgBouncer(PostgresServer server, int port) {
    super(Ports.LOOPBACK, port, new Local(server, port));
    this.server = server;
  }

  /** Starts a process on this machine, and waits until the server answers through it. */
  public static PgBouncer start(PostgresServer server) {
    PgBouncer pooler = new PgBouncer(server, Ports.free());
    pooler.startFirst();
    return pooler;
  }

  /** Returns a JDBC URL. It turns off named statements, which need PgBouncer 1.21. */
  public String jdbcUrl() {
    return server.jdbcUrlAt(address()) + "&prepareThreshold=0";
  }

  @Override
  String uriAt(String address) {
    return server.uriAt(address);
  }

  @Override
  boolean answers() throws IOException {
    return server.answersAt(address());
  }

  private static final class Local extends UnprivilegedProcess {
    /** Where Debian has it, off an ordinary user's PATH. */
    private static final Path DEBIAN = Path.of("/usr/sbin/pgbouncer");

    private final PostgresServer server;
    private final int port;

    Local(PostgresServer server, int port) {
      super("dmutex-pgbouncer-");
      this.server = server;
      this.port = port;
    }

    @Override
    public void start() throws IOException {
      Path users =
          write("users", "\"%s\" \"%s\"\n".formatted(PostgresServer.USER, server.password()));
      Path configuration =
          write(
              "pgbouncer.ini",
              CONFIGURATION.formatted(server.host(), server.port(), Ports.LOOPBACK, port, users));
      launch(
          List.of(
              Files.exists(DEBIAN) ? DEBIAN.toString() : "pgbouncer", configuration.toString()));
    }

    /** It stores nothing, and the meaning of its other signals differs between versions. */
    @Override
    public void stop(boolean gracefully) {
      end("KILL");
    }
  }
}
