package io.dmutex.testkit.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.tls.Certificates;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A real Redis server: a container of {@code DMUTEX_REDIS_IMAGE} where a Docker engine answers, and
 * otherwise the {@code redis-server} on the PATH. {@code DMUTEX_REDIS_SERVER} names a program to
 * run instead of either. It keeps an append-only file, so its keys survive {@link #kill()} and
 * {@link #restart()}. Under the default prefix it grants at once, with no restart wait, until its
 * first restart.
 */
public final class RedisServer extends TestServer {
  private static final String DEFAULT_IMAGE = "redis:7.4-alpine";
  private static final int IMAGE_PORT = 6379;

  final RedisAccess access;

  private RedisServer(String host, int port, Launcher launcher, RedisAccess access) {
    super(host, port, launcher);
    this.access = access;
  }

  /** Starts a server and waits until it answers. Throws if there is neither Docker nor Redis. */
  public static RedisServer start() {
    return builder().start();
  }

  /** Starts a process on this machine. Does not look for Docker, and prints nothing. */
  public static RedisServer startLocal() {
    return builder().local().start();
  }

  /** Returns a builder for a server with a password or other settings. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Runs one command as the default user on a connection of its own, as in {@code command("GET",
   * "dmutex:orders")}.
   *
   * @return the reply's values as text, in order: nested arrays are flattened and nils left out
   * @throws IllegalStateException with the server's words, if it answers with an error
   */
  public List<String> command(String... words) {
    return command(UTF_8, words);
  }

  /** Like {@link #command}, with one character for each byte, for keys that are not text. */
  List<String> binaryCommand(String... words) {
    return command(ISO_8859_1, words);
  }

  /** Returns a field of {@code INFO}, or an empty string. */
  String info(String field) {
    return info()
        .lines()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1))
        .findFirst()
        .orElse("");
  }

  @Override
  String uriAt(String address) {
    return access.uri("redis", "rediss", address);
  }

  @Override
  boolean answers() throws IOException {
    try {
      call(UTF_8, "PING");
      return true;
    } catch (Resp.ErrorReply e) {
      // Any other refusal comes from a server that is up and was configured to refuse.
      return !String.valueOf(e.getMessage()).startsWith("LOADING");
    }
  }

  private String info() {
    try {
      return command("INFO").get(0);
    } catch (UncheckedIOException closedBySentinel) {
      // A sentinel that gives a server a new role closes its connections, at a time of its own.
      return command("INFO").get(0);
    }
  }

  private List<String> command(Charset charset, String... words) {
    try {
      return call(charset, words);
    } catch (IOException e) {
      throw new UncheckedIOException(this + " did not answer", e);
    }
  }

  private List<String> call(Charset charset, String... words) throws IOException {
    try (Socket plain = connect(port(), Duration.ofSeconds(30));
        Socket socket = secure(plain)) {
      Resp resp = new Resp(socket);
      if (access.password() != null) {
        resp.call(UTF_8, "AUTH", access.password());
      }
      return resp.call(charset, words);
    }
  }

  private Socket secure(Socket plain) throws IOException {
    ServerTls tls = access.tls();
    return tls == null
        ? plain
        : tls.certificates()
            .clientContext()
            .getSocketFactory()
            .createSocket(plain, host(), port(), true);
  }

  /** Settings for a {@link RedisServer}, or for every server of a {@link Topology}. */
  public static final class Builder {
    private final List<String> arguments = new ArrayList<>();
    private final List<List<String>> directives = new ArrayList<>();
    private RedisAccess access = RedisAccess.OPEN;
    private boolean local;

    private Builder() {}

    /** Makes the server require a password, which its URIs then carry. */
    public Builder password(String password) {
      access = new RedisAccess(password, access.user(), access.tls());
      return this;
    }

    /**
     * Adds an ACL user, whom the server's URIs then log in as. Nobody gets in without a password.
     *
     * @param rules all that the user may do, as in {@code "~dmutex:* &* +@all"}
     */
    public Builder user(String name, String password, String rules) {
      List<String> words =
          Arrays.stream(rules.split("\\s+", -1)).filter(word -> !word.isEmpty()).toList();
      String defaultPassword =
          Objects.requireNonNullElse(access.password(), UUID.randomUUID().toString());
      access =
          new RedisAccess(
              defaultPassword, new RedisAccess.User(name, password, words), access.tls());
      return this;
    }

    /** Speaks only TLS, from a local process. Its URIs then carry the option that trusts the CA. */
    public Builder tls(Certificates certificates) {
      return secure(new ServerTls(certificates, false));
    }

    /** Like {@link #tls}, and requires the client's certificate, which its URIs then carry too. */
    public Builder mutualTls(Certificates certificates) {
      return secure(new ServerTls(certificates, true));
    }

    /** Adds arguments, such as {@code "--maxmemory", "1mb"}. They override the testkit's own. */
    public Builder arguments(String... arguments) {
      this.arguments.addAll(List.of(arguments));
      return this;
    }

    /** Starts a process on this machine even where there is a Docker engine. */
    public Builder local() {
      local = true;
      return this;
    }

    /** Starts the server and waits until it answers. */
    public RedisServer start() {
      return start(Ports.free());
    }

    RedisServer start(int port) {
      String program = Source.setting("DMUTEX_REDIS_SERVER", "");
      Source source =
          local ? Source.LOCAL : program.isEmpty() ? Source.detect() : Source.LOCAL.announced();
      Launcher launcher =
          source == Source.LOCAL
              ? new LocalRedis(
                  program.isEmpty() ? "redis-server" : program,
                  configuration(port, "bind", Ports.LOOPBACK),
                  List.copyOf(arguments))
              : new ContainerLauncher(image(), port);
      RedisServer server = new RedisServer(source.host(), port, launcher, access);
      server.startFirst();
      RedisMarker.write(server);
      return server;
    }

    /** Returns a copy for one server of a topology. */
    Builder member() {
      Builder copy = new Builder().local();
      copy.arguments.addAll(arguments);
      copy.directives.addAll(directives);
      copy.access = access;
      return copy.directive("repl-diskless-sync-delay", "0");
    }

    /** Returns a builder for a sentinel, which shares only the password and the certificates. */
    Builder sentinel() {
      Builder sentinel = new Builder().local().arguments("--sentinel");
      sentinel.access = new RedisAccess(access.password(), null, access.tls());
      return sentinel;
    }

    /** Adds a line to the configuration file. Unlike an argument, the server may rewrite it. */
    Builder directive(String... words) {
      directives.add(List.of(words));
      return this;
    }

    private Builder secure(ServerTls tls) {
      access = new RedisAccess(access.password(), access.user(), tls);
      return local();
    }

    private ContainerLauncher.Image image() {
      List<String> command = new ArrayList<>(List.of("redis-server"));
      for (List<String> directive : configuration(IMAGE_PORT, "protected-mode", "no")) {
        command.add("--" + directive.get(0));
        command.addAll(directive.subList(1, directive.size()));
      }
      command.addAll(arguments);
      String name = Source.setting("DMUTEX_REDIS_IMAGE", DEFAULT_IMAGE);
      return new ContainerLauncher.Image(name, IMAGE_PORT, command, Map.of());
    }

    private List<List<String>> configuration(int port, String... listening) {
      // Written but never synced: enough to survive kill -9, and no slow disk can stall a lease.
      List<List<String>> own =
          List.of(
              List.of(listening),
              List.of("save", ""),
              List.of("appendonly", "yes"),
              List.of("appendfsync", "no"));
      return Stream.of(own, access.directives(port), directives).flatMap(List::stream).toList();
    }
  }
}
