package io.dmutex.testkit.server;

import io.dmutex.testkit.proxy.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs {@code postgres} as a child process, on data from {@code initdb} or from a primary. */
final class LocalPostgres extends UnprivilegedProcess {
  private final int port;
  private final String password;
  private final List<String> arguments;
  private final @Nullable ServerTls tls;

  /** The port of the primary that new data is copied from and then follows; 0 for none. */
  private volatile int primaryPort;

  LocalPostgres(int port, String password, List<String> arguments, @Nullable ServerTls tls) {
    super("dmutex-postgres-");
    this.port = port;
    this.password = password;
    this.arguments = arguments;
    this.tls = tls;
  }

  void follow(int primaryPort) {
    this.primaryPort = primaryPort;
  }

  @Override
  public void start() throws IOException, InterruptedException {
    if (!Files.exists(folder().resolve("data"))) {
      run(primaryPort == 0 ? initdb() : baseBackup());
    }
    List<String> command = new ArrayList<>(List.of(find("postgres"), "-D", "data", "-k", ""));
    command.addAll(List.of("-h", Ports.LOOPBACK, "-p", String.valueOf(port)));
    if (tls != null) {
      command.add("--ssl=on");
      command.add("--ssl_cert_file=" + copy(tls.certificates().serverCertFile()));
      command.add("--ssl_key_file=" + copy(tls.certificates().serverKeyFile()));
    }
    command.addAll(arguments);
    launch(command);
  }

  /** An immediate shutdown is a crash that leaves no process or shared memory behind. */
  @Override
  public void stop(boolean gracefully) {
    end(gracefully ? "INT" : "QUIT");
  }

  private List<String> initdb() throws IOException {
    return List.of(
        find("initdb"),
        "--pgdata=data",
        "--username=" + PostgresServer.USER,
        "--pwfile=" + write("password", password),
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--no-locale",
        "--no-sync");
  }

  private List<String> baseBackup() throws IOException {
    return List.of(
        find("pg_basebackup"),
        "--pgdata=data",
        "--dbname=host=%s port=%d user=%s passfile='%s'"
            .formatted(
                Ports.LOOPBACK,
                primaryPort,
                PostgresServer.USER,
                write("pgpass", "*:*:*:*:" + password)),
        "--write-recovery-conf",
        "--checkpoint=fast",
        "--no-sync");
  }

  private Path copy(Path file) throws IOException {
    return write(file.getFileName().toString(), Files.readString(file));
  }

  /** Debian keeps the server's programs off the PATH, in a folder for each version. */
  private static String find(String program) throws IOException {
    String folder = Source.setting(PostgresServer.PROGRAMS, "");
    if (!folder.isEmpty()) {
      return Path.of(folder, program).toAbsolutePath().toString();
    }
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
