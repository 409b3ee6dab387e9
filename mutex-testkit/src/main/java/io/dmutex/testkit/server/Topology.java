package io.dmutex.testkit.server;

import static java.util.stream.Collectors.joining;

import io.dmutex.testkit.internal.Threads;
import io.dmutex.testkit.proxy.FaultProxy;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Several server processes on loopback that work as one backend. Each can be killed, frozen and
 * restarted on its own. They never run in containers, since they must reach each other.
 *
 * @param <S> the kind of server
 */
public abstract sealed class Topology<S extends TestServer> implements AutoCloseable
    permits PostgresReplication, RedisTopology, ZooKeeperEnsemble {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final List<S> servers = new CopyOnWriteArrayList<>();

  Topology() {}

  /** Returns every server, running or not, in an order that never changes. */
  public final List<S> servers() {
    return List.copyOf(servers);
  }

  /** Returns a URI for {@code MutexClient.connect}. It may have options already. */
  public final String uri() {
    return uriWith(TestServer::address);
  }

  /** Starts proxies for one client, so that it can be cut off on its own. The caller closes it. */
  public final Route newRoute() {
    Map<TestServer, FaultProxy> proxies = new LinkedHashMap<>();
    servers.forEach(server -> proxies.put(server, server.newProxy()));
    Route lookUp = new Route("", proxies);
    return new Route(uriWith(server -> lookUp.to(server).address()), proxies);
  }

  /** Waits until the servers that are neither stopped nor frozen agree on their roles and serve. */
  public final void awaitReady() {
    await("the servers are ready", this::isReady);
  }

  /** Kills all the servers, then starts them with their data and waits until they are ready. */
  public final void restart() {
    restartEach(TestServer::restart);
  }

  /** Does the same as {@link #restart()}, but they come back with their roles and no data. */
  public final void restartEmpty() {
    restartEach(TestServer::restartEmpty);
  }

  /** Kills the servers and removes their data. */
  @Override
  public void close() {
    servers.forEach(TestServer::close);
  }

  @Override
  public final String toString() {
    return getClass().getSimpleName() + "[" + addresses(servers, TestServer::address) + "]";
  }

  abstract String uriWith(Function<TestServer, String> address);

  abstract boolean isReady();

  List<S> inStartOrder() {
    return servers();
  }

  final S add(S server) {
    servers.add(server);
    return server;
  }

  /** Runs the steps that set the servers up, and leaves none running if one fails. */
  final void form(Runnable steps) {
    try {
      steps.run();
      awaitReady();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Polls the servers, which may refuse to answer while their roles change. */
  final void await(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    RuntimeException refusal = null;
    while (deadline - System.nanoTime() > 0) {
      try {
        if (condition.getAsBoolean()) {
          return;
        }
      } catch (IllegalStateException | UncheckedIOException e) {
        refusal = e;
      }
      Threads.sleep(Duration.ofMillis(50));
    }
    throw new IllegalStateException(
        this + ": waited " + TIMEOUT + " in vain until " + what, refusal);
  }

  static <T extends TestServer> List<T> awake(List<T> servers) {
    return servers.stream().filter(TestServer::isAwake).toList();
  }

  static String addresses(
      List<? extends TestServer> servers, Function<TestServer, String> address) {
    return servers.stream().map(address).collect(joining(","));
  }

  private void restartEach(Consumer<S> restart) {
    servers.forEach(TestServer::kill);
    inStartOrder().forEach(restart);
    awaitReady();
  }
}
