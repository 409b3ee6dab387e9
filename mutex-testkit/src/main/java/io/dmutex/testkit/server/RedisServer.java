package io.dmutex.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.testkit.proxy.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A real Redis server: a container of {@code DMUTEX_REDIS_IMAGE} where a Docker engine answers, and
 * otherwise the {@code redis-server} on the PATH. It keeps an append-only file, so its keys survive
 * {@link #kill()} and {@link #restart()}.
 */
public final class RedisServer extends TestServer {
  private static final String DEFAULT_IMAGE = "redis:7.4-alpine";
  private static final int IMAGE_PORT = 6379;

  private final @Nullable String password;

  private RedisServer(String host, int port, Launcher launcher, @Nullable String password) {
    super(host, port, launcher);
    this.password = password;
  }

  /** Starts a server and waits until it answers. Throws if there is neither Docker nor Redis. */
  public static RedisServer start() {
    return builder().start();
  }

  /** Starts the {@code redis-server} on the PATH. Does not look for Docker, and prints nothing. */
  public static RedisServer startLocal() {
    return builder().local().start();
  }

  /** Returns a builder for a server with a password or other settings. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Runs one command on a connection of its own, as in {@code command("GET", "dmutex:orders")}.
   *
   * @return the reply's values as text, in order: nested arrays are flattened and nils left out
   * @throws IllegalStateException with the server's words, if it answers with an error
   */
  public List<String> command(String... words) {
    try {
      return call(words);
    } catch (IOException e) {
      throw new UncheckedIOException(this + " did not answer", e);
    }
  }

  @Override
  String uriAt(String address) {
    return password == null
        ? "redis://" + address
        : "redis://:" + URLEncoder.encode(password, UTF_8).replace("+", "%20") + "@" + address;
  }

  @Override
  boolean answers() throws IOException {
    try {
      call("PING");
      return true;
    } catch (Resp.ErrorReply e) {
      // Any other refusal comes from a server that is up and was configured to refuse.
      return !String.valueOf(e.getMessage()).startsWith("LOADING");
    }
  }

  private List<String> call(String... words) throws IOException {
    try (Socket socket = connect(Duration.ofSeconds(30))) {
      Resp resp = new Resp(socket);
      if (password != null) {
        resp.call("AUTH", password);
      }
      return resp.call(words);
    }
  }

  /** Settings for a {@link RedisServer}. */
  public static final class Builder {
    private final List<String> arguments = new ArrayList<>();
    private @Nullable String password;
    private boolean local;

    private Builder() {}

    /** Makes the server require a password, which its URIs then carry. */
    public Builder password(String password) {
      this.password = password;
      return this;
    }

    /** Adds arguments, such as {@code "--maxmemory", "1mb"}. They override the testkit's own. */
    public Builder arguments(String... arguments) {
      this.arguments.addAll(List.of(arguments));
      return this;
    }

    /** Uses the {@code redis-server} on the PATH even where there is a Docker engine. */
    public Builder local() {
      local = true;
      return this;
    }

    /** Starts the server and waits until it answers. */
    public RedisServer start() {
      Source source = local ? Source.LOCAL : Source.detect();
      int port = Ports.free();
      Launcher launcher =
          source == Source.LOCAL
              ? new LocalRedis(command("--bind", Ports.LOOPBACK, "--port", String.valueOf(port)))
              : new ContainerLauncher(image(), port);
      RedisServer server = new RedisServer(source.host(), port, launcher, password);
      server.startFirst();
      return server;
    }

    private ContainerLauncher.Image image() {
      String name = Source.setting("DMUTEX_REDIS_IMAGE", DEFAULT_IMAGE);
      return new ContainerLauncher.Image(
          name, IMAGE_PORT, command("--protected-mode", "no"), Map.of());
    }

    private List<String> command(String... listening) {
      List<String> command = new ArrayList<>(List.of("redis-server"));
      command.addAll(List.of(listening));
      // Written but never synced: enough to survive kill -9, and no slow disk can stall a lease.
      command.addAll(List.of("--save", "", "--appendonly", "yes", "--appendfsync", "no"));
      if (password != null) {
        command.addAll(List.of("--requirepass", password));
      }
      command.addAll(arguments);
      return command;
    }
  }
}
