package io.dmutex.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.dmutex.testkit.proxy.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A real standalone ZooKeeper: a container of {@code DMUTEX_ZOOKEEPER_IMAGE} where a Docker engine
 * answers, and otherwise ZooKeeper's own server classes in this JVM. It grants sessions from two
 * ticks to ten minutes as asked, removes empty container nodes within moments, and answers every
 * four-letter command. An image that brings its own {@code zoo.cfg} keeps its own tick and limits.
 */
public final class ZooKeeperServer extends TestServer {
  static final int MAX_SESSION_MILLIS = 600_000;
  static final int SWEEP_MILLIS = 250;
  static final int SWEEPS_PER_MINUTE = 6_000_000;

  /** The log is written but not synced: it survives a kill, and no slow disk can stall a lease. */
  static final Map<String, String> PROPERTIES =
      Map.of("zookeeper.forceSync", "no", "zookeeper.4lw.commands.whitelist", "*");

  private static final String DEFAULT_IMAGE = "zookeeper:3.9";
  private static final int IMAGE_PORT = 2181;

  private ZooKeeperServer(String host, int port, Launcher launcher) {
    super(host, port, launcher);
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
    try {
      return ask(fourLetters, Duration.ofSeconds(30));
    } catch (IOException e) {
      throw new UncheckedIOException(this + " did not answer", e);
    }
  }

  /** Returns the path of every node that anyone may see. */
  public List<String> nodes() {
    return Nodes.at(address());
  }

  @Override
  String uriAt(String address) {
    return "zookeeper://" + address;
  }

  @Override
  boolean answers() throws IOException {
    // A server that is still starting may leave the connection open, so do not wait long.
    return ask("srvr", Duration.ofSeconds(1)).contains("Mode:");
  }

  private String ask(String fourLetters, Duration timeout) throws IOException {
    try (Socket socket = connect(timeout)) {
      socket.getOutputStream().write(fourLetters.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  /** Settings for a {@link ZooKeeperServer}. */
  public static final class Builder {
    private int tickMillis = 100;
    private boolean local;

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

    /** Starts the server and waits until it answers. */
    public ZooKeeperServer start() {
      Source source = local ? Source.LOCAL : Source.detect();
      int port = Ports.free();
      Launcher launcher =
          source == Source.LOCAL
              ? new EmbeddedZooKeeper(port, tickMillis)
              : new ContainerLauncher(image(), port);
      ZooKeeperServer server = new ZooKeeperServer(source.host(), port, launcher);
      server.startFirst();
      return server;
    }

    private ContainerLauncher.Image image() {
      // The ZOO_ variables are the official image's. Any JVM reads JAVA_TOOL_OPTIONS.
      String jvmOptions =
          PROPERTIES.entrySet().stream().map(entry -> "-D" + entry).collect(joining(" "))
              + (" -Dznode.container.checkIntervalMs=" + SWEEP_MILLIS)
              + (" -Dznode.container.maxPerMinute=" + SWEEPS_PER_MINUTE)
              + " -XX:TieredStopAtLevel=1";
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
              jvmOptions);
      String name = Source.setting("DMUTEX_ZOOKEEPER_IMAGE", DEFAULT_IMAGE);
      return new ContainerLauncher.Image(name, IMAGE_PORT, List.of(), environment);
    }
  }
}
