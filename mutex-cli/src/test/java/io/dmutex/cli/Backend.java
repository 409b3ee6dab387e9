package io.dmutex.cli;

import io.dmutex.MutexClient;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.TestServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.time.Duration;

/** The real backends. Each starts on first use, and serves every test until the JVM ends. */
@SuppressWarnings("ImmutableEnumChecker") // An enum, so that JUnit can list and name them.
enum Backend {
  REDIS,
  ZOOKEEPER,
  POSTGRES,
  NATIVE;

  /** Short, since tests wait for it; long enough for a JVM that starts on a busy machine. */
  static final Duration LEASE = Duration.ofSeconds(6);

  private static final String OPTIONS = options(LEASE);

  private TestServer server;
  private MutexClient client;
  private int memberPort;

  /** Returns a URI to which options can be added with {@code &}. */
  String uri() {
    return uri(LEASE);
  }

  synchronized String uri(Duration lease) {
    start();
    return (this == NATIVE ? "central://" + member() : server.uri()) + options(lease);
  }

  synchronized String uri(FaultProxy proxy) {
    return (this == NATIVE ? "central://" + proxy.address() : server.uri(proxy)) + OPTIONS;
  }

  synchronized FaultProxy newProxy() {
    start();
    return this == NATIVE ? FaultProxy.to(Ports.LOOPBACK, memberPort) : server.newProxy();
  }

  /** Returns a client in the test's own JVM. */
  synchronized MutexClient client() {
    start();
    return client;
  }

  synchronized RedisServer redis() {
    start();
    return (RedisServer) server;
  }

  /** Starts a server that no other test shares. */
  TestServer newServer() {
    return switch (this) {
      case REDIS -> RedisServer.start();
      case ZOOKEEPER -> ZooKeeperServer.start();
      case POSTGRES -> PostgresServer.start();
      case NATIVE -> throw new UnsupportedOperationException("A native group has no server");
    };
  }

  private void start() {
    if (client != null) {
      return;
    }
    if (this == NATIVE) {
      memberPort = Ports.free();
      client = MutexClient.connect("central://" + member() + OPTIONS + "&self=" + member());
    } else {
      server = newServer();
      client = MutexClient.connect(server.uri() + OPTIONS);
    }
  }

  private static String options(Duration lease) {
    return "?lease=" + lease + "&timeout=30s";
  }

  private String member() {
    return Ports.LOOPBACK + ":" + memberPort;
  }
}
