package io.dmutex.examples.orders;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.testkit.internal.DataFolder;
import io.dmutex.testkit.internal.Leftovers;
import io.dmutex.testkit.proxy.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A real PostgreSQL server on a free loopback port, with its data in a temporary folder. */
final class Postgres implements AutoCloseable {
  /** The server refuses to run as root. */
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final DataFolder folder = new DataFolder("dmutex-postgres");
  private final int port = Ports.free();
  private final Path data;

  Postgres() throws Exception {
    Leftovers.add(this);
    data = folder.path();
    if (ROOT) {
      var users = data.getFileSystem().getUserPrincipalLookupService();
      Files.setOwner(data, users.lookupPrincipalByName("nobody"));
    }
    run("initdb", "--no-sync", "--auth=trust", "--username=orders", "--no-locale", "-E", "UTF8");
    String settings = "-h %s -p %d -c unix_socket_directories= -c fsync=off";
    run(
        "pg_ctl",
        "start",
        "--wait",
        "--timeout=120",
        "--log=log",
        "-o",
        settings.formatted(Ports.LOOPBACK, port));
  }

  /** Returns the JDBC URL of a new, empty schema. */
  String newSchema(String name) {
    String url = "jdbc:postgresql://%s:%d/postgres?user=orders".formatted(Ports.LOOPBACK, port);
    connect(url).sql("create schema " + name).update();
    return url + "&currentSchema=" + name;
  }

  static JdbcClient connect(String url) {
    return JdbcClient.create(new DriverManagerDataSource(url));
  }

  @Override
  public synchronized void close() throws IOException, InterruptedException {
    if (Files.exists(data.resolve("postmaster.pid"))) {
      run("pg_ctl", "stop", "--wait", "--mode=immediate");
    }
    folder.delete();
    Leftovers.remove(this);
  }

  private void run(String program, String... arguments) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(ROOT ? List.of("runuser", "-u", "nobody", "--") : List.of());
    command.add(find(program));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(data.toFile()).redirectErrorStream(true);
    builder.environment().put("PGDATA", data.toString());
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(command + " failed:\n" + output);
    }
  }

  /** Debian keeps the server's programs off the PATH. */
  private static String find(String program) throws IOException {
    Path versions = Path.of("/usr/lib/postgresql");
    if (!Files.isDirectory(versions)) {
      return program;
    }
    try (Stream<Path> installed = Files.list(versions)) {
      return installed
          .filter(version -> Files.exists(version.resolve("bin/initdb")))
          .max(Comparator.naturalOrder())
          .map(version -> version.resolve("bin").resolve(program).toString())
          .orElse(program);
    }
  }
}
