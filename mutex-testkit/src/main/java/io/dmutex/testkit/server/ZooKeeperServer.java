package io.dmutex.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.tls.Certificates;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A real ZooKeeper server: a container of {@code DMUTEX_ZOOKEEPER_IMAGE} where a Docker engine
 * answers, and otherwise ZooKeeper's own server classes in this JVM. It grants sessions from two
 * ticks to ten minutes as asked, removes empty container nodes within moments, and answers every
 * four-letter command. An image that brings its own {@code zoo.cfg} keeps its own tick and limits.
 * {@code DMUTEX_ZOOKEEPER_JARS} names a folder with another version's jars, to run instead of
 * either.
 *
 * <p>Locks need no restart wait on its first start. After {@link #restartEmpty()} they do.
 */
public final class ZooKeeperServer extends TestServer {
  static final int MAX_SESSION_MILLIS = 600_000;
  static final int SWEEP_MILLIS = 250;
  static final int SWEEPS_PER_MINUTE = 6_000_000;

  /** The log is written but not synced: it survives a kill, and no slow disk can stall a lease. */
  static final Map<String, String> PROPERTIES =
      Map.of("zookeeper.forceSync", "no", "zookeeper.4lw.commands.whitelist", "*");

  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(1);
  private static final String SERVING = "Zookeeper version";
  private static final String DEFAULT_IMAGE = "zookeeper:3.9";
  private static final int IMAGE_PORT = 2181;

  /** Where the testkit itself asks. Under TLS that is a second port, without it. */
  private final int plainPort;

  private final @Nullable ServerTls tls;
  private final boolean member;

  private ZooKeeperServer(
      String host,
      int port,
      Launcher launcher,
      int plainPort,
      @Nullable ServerTls tls,
      boolean member) {
    super(host, port, launcher);
    this.plainPort = plainPort;
    this.tls = tls;
    this.member = member;
  }

  /** Starts a server and waits until it answers. */
  public static ZooKeeperServer start() {
    return builder().start();
  }

  /** Starts a server in this JVM. Does not look for Docker, and prints nothing. */
  public static ZooKeeperServer startLocal() {
    return builder().local().start();
  }

  /** Returns a builder for a server with other settings. */
  public static Builder builder() {
    return new Builder();
  }

  /** Sends a four-letter command, such as {@code mntr} or {@code wchs}, and returns the answer. */
  public String command(String fourLetters) {
    try (Socket socket = connect(plainPort, ANSWER_TIMEOUT)) {
      return new String(ask(socket, fourLetters).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(this + " did not answer", e);
    }
  }

  /** Returns the path of every node that anyone may see. */
  public List<String> nodes() {
    return Nodes.at(host() + ":" + plainPort);
  }

  void declareNew() {
    Nodes.declareNew(host() + ":" + plainPort);
  }

  @Override
  String uriAt(String address) {
    return Uris.with("zookeeper://" + address, tls == null ? "" : tls.clientOptions());
  }

  @Override
  boolean answers() throws IOException {
    try (Socket socket = connect(plainPort, PROBE_TIMEOUT)) {
      // A server that is starting may say so and then fail to hang up.
      String start = new String(ask(socket, "srvr").readNBytes(SERVING.length()), UTF_8);
      // A member does not serve until there is a quorum, which may need servers that start later.
      return member ? !start.isEmpty() : start.equals(SERVING);
    }
  }

  private static InputStream ask(Socket socket, String fourLetters) throws IOException {
    socket.getOutputStream().write(fourLetters.getBytes(UTF_8));
    return socket.getInputStream();
  }

  /** Settings for a {@link ZooKeeperServer}, or for every server of an ensemble. */
  public static final class Builder {
    private int tickMillis = 100;
    private final Map<String, String> config = new HashMap<>();
    private final List<String> jvmOptions = new ArrayList<>();
    private @Nullable ServerTls tls;
    private boolean local;
    private boolean ownJvm;

    private Builder() {}

    /** Sets the tick, 100 ms by default. Sessions last at least two, and expire on a tick. */
    public Builder tick(Duration tick) {
      if (tick.toMillis() < 1 || tick.toMillis() > MAX_SESSION_MILLIS / 2) {
        throw new IllegalArgumentException("A tick must be from 1 ms to 5 minutes, not " + tick);
      }
      tickMillis = (int) tick.toMillis();
      return this;
    }

    /** Runs the server in this JVM even where there is a Docker engine. */
    public Builder local() {
      local = true;
      return this;
    }

    /** Runs the server in a JVM of its own on this machine, where it can be frozen. */
    public Builder ownJvm() {
      ownJvm = true;
      return this;
    }

    /** Sets a line of {@code zoo.cfg}, such as {@code syncLimit}. Implies {@link #ownJvm()}. */
    public Builder config(String key, String value) {
      config.put(key, value);
      return ownJvm();
    }

    /** Sets a system property, such as {@code readonlymode.enabled}. Implies {@link #ownJvm()}. */
    public Builder property(String key, String value) {
      return jvmOptions("-D" + key + "=" + value);
    }

    /** Adds options for the server's JVM, such as {@code -Xmx1g}. Implies {@link #ownJvm()}. */
    public Builder jvmOptions(String... options) {
      jvmOptions.addAll(List.of(options));
      return ownJvm();
    }

    /**
     * Speaks TLS to clients. Its URIs then carry the option that trusts the CA. Implies {@link
     * #ownJvm()}.
     */
    public Builder tls(Certificates certificates) {
      tls = new ServerTls(certificates, false);
      return ownJvm();
    }

    /** Like {@link #tls}, and requires the client's certificate, which its URIs then carry too. */
    public Builder mutualTls(Certificates certificates) {
      tls = new ServerTls(certificates, true);
      return ownJvm();
    }

    /** Starts the server and waits until it answers. */
    public ZooKeeperServer start() {
      ZooKeeperServer server = startStandalone();
      server.declareNew();
      return server;
    }

    private ZooKeeperServer startStandalone() {
      if (ownJvm) {
        return startMember(1, Map.of());
      }
      if (ZooKeeperProcess.otherVersion().isPresent()) {
        Source.LOCAL.announced();
        return startMember(1, Map.of());
      }
      Source source = local ? Source.LOCAL : Source.detect();
      int port = Ports.free();
      Launcher launcher =
          source == Source.LOCAL
              ? new EmbeddedZooKeeper(port, tickMillis)
              : new ContainerLauncher(image(), port);
      ZooKeeperServer server =
          new ZooKeeperServer(source.host(), port, launcher, port, null, false);
      server.startFirst();
      return server;
    }

    /**
     * Starts a server in a JVM of its own: a standalone one, if there is no quorum to configure.
     */
    ZooKeeperServer startMember(int id, Map<String, String> quorum) {
      int port = Ports.free();
      int plainPort = tls == null ? port : Ports.free();
      Map<String, String> settings = new HashMap<>(quorum);
      settings.put("tickTime", String.valueOf(tickMillis));
      settings.put("maxSessionTimeout", String.valueOf(MAX_SESSION_MILLIS));
      settings.put("maxClientCnxns", "0");
      settings.put("admin.enableServer", "false");
      settings.put("clientPortAddress", Ports.LOOPBACK);
      settings.put("clientPort", String.valueOf(plainPort));
      if (tls != null) {
        settings.put("secureClientPortAddress", Ports.LOOPBACK);
        settings.put("secureClientPort", String.valueOf(port));
      }
      settings.putAll(config);
      List<String> options = new ArrayList<>(systemProperties());
      options.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=error");
      options.addAll(jvmOptions);
      Launcher launcher = new ZooKeeperProcess(id, settings, options, tls);
      ZooKeeperServer server =
          new ZooKeeperServer(Ports.LOOPBACK, port, launcher, plainPort, tls, !quorum.isEmpty());
      server.startFirst();
      if (ZooKeeperProcess.otherVersion().isPresent() && quorum.isEmpty()) {
        System.out.println(server.command("srvr").lines().findFirst().orElse("")); // Its version.
      }
      return server;
    }

    private static List<String> systemProperties() {
      List<String> options = new ArrayList<>();
      PROPERTIES.forEach((key, value) -> options.add("-D" + key + "=" + value));
      options.add("-Dznode.container.checkIntervalMs=" + SWEEP_MILLIS);
      options.add("-Dznode.container.maxPerMinute=" + SWEEPS_PER_MINUTE);
      return options;
    }

    private ContainerLauncher.Image image() {
      // The ZOO_ variables are the official image's. Any JVM reads JAVA_TOOL_OPTIONS.
      String toolOptions = String.join(" ", systemProperties()) + " -XX:TieredStopAtLevel=1";
      Map<String, String> environment =
          Map.of(
              "ZOO_TICK_TIME",
              String.valueOf(tickMillis),
              "ZOO_MAX_CLIENT_CNXNS",
              "0",
              "ZOO_ADMINSERVER_ENABLED",
              "false",
              "ZOO_CFG_EXTRA",
              "maxSessionTimeout=" + MAX_SESSION_MILLIS,
              "JAVA_TOOL_OPTIONS",
              toolOptions);
      String name = Source.setting("DMUTEX_ZOOKEEPER_IMAGE", DEFAULT_IMAGE);
      return new ContainerLauncher.Image(name, IMAGE_PORT, List.of(), environment);
    }
  }
}
