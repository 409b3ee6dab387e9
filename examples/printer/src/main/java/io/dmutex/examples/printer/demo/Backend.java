package io.dmutex.examples.printer.demo;

import io.dmutex.MutexClient;
import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.TestServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What the workstations lock through.
 *
 * @param uris one for each workstation
 * @param stop ends whatever the demo started for it
 */
record Backend(String description, List<String> uris, Runnable stop) implements AutoCloseable {
  static final String NAMES = "zookeeper, redis, postgres, central, ricart-agrawala, token-ring";
  private static final int WORKSTATIONS = 3;

  /** Short, so that nobody waits long for a dead holder. */
  private static final String LEASE = "lease=3s";

  /** Starts the backend of that name on this machine, or checks that a URI can be used. */
  static Backend open(String nameOrUri) {
    String name = nameOrUri.strip().toLowerCase(Locale.ROOT);
    if (name.contains("://") || name.startsWith("jdbc:")) {
      return existing(nameOrUri.strip(), name);
    }
    return switch (name) {
      case "zookeeper" -> served("An embedded ZooKeeper", ZooKeeperServer.startLocal());
      case "redis" -> served("A local Redis", RedisServer.startLocal());
      case "postgres", "postgresql" -> served("A local PostgreSQL", PostgresServer.startLocal());
      case "central", "ricart-agrawala", "token-ring" -> peers(name);
      default -> throw new IllegalArgumentException("--backend takes a URI, or one of: " + NAMES);
    };
  }

  @Override
  public void close() {
    stop.run();
  }

  private static Backend served(String what, TestServer server) {
    return new Backend(
        what + " runs at " + server.address(),
        Collections.nCopies(WORKSTATIONS, server.uri() + "?" + LEASE),
        server::close);
  }

  private static Backend peers(String algorithm) {
    List<String> members =
        Stream.generate(() -> "127.0.0.1:" + Ports.free()).limit(WORKSTATIONS).toList();
    String group = algorithm + "://" + String.join(",", members) + "?" + LEASE;
    return new Backend(
        "No server runs; the workstations are a " + algorithm + " group",
        members.stream().map(self -> group + "&self=" + self).toList(),
        () -> {});
  }

  private static Backend existing(String uri, String inLowerCase) {
    if (inLowerCase.startsWith("memory:")) {
      throw new IllegalArgumentException("memory:// locks within one JVM, and the demo has three");
    }
    if (inLowerCase.matches(".*[?&]\\s*self\\s*=.*")) {
      throw new IllegalArgumentException(
          "Leave out self=: the workstations join a group as guests");
    }
    try (MutexClient client = MutexClient.connect(uri)) {
      client.admin().inspect(Workstation.LOCK);
      return new Backend("Using a " + client, Collections.nCopies(WORKSTATIONS, uri), () -> {});
    }
  }
}
