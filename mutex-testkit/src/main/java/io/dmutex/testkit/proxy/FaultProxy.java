package io.dmutex.testkit.proxy;

import io.dmutex.testkit.internal.LoopbackPorts;
import io.dmutex.testkit.internal.Threads;
import io.dmutex.testkit.proxy.Conditions.Flow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A TCP proxy on loopback that breaks on command. Give each client its own, and one client's
 * network can fail while the others carry on. It is safe to use from several threads.
 */
public final class FaultProxy implements Faults, AutoCloseable {
  private record Listener(ServerSocket socket, Thread thread) {}

  private final InetSocketAddress target;
  private final int port;
  private final Conditions conditions = new Conditions();
  private final Meter meter = new Meter();
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
  private @Nullable Listener listener;
  private boolean closed;
  private volatile Duration connectTimeout = Duration.ZERO;

  private FaultProxy(InetSocketAddress target, int port) {
    this.target = target;
    this.port = port;
  }

  /** Starts a proxy on a free port. While the target is down, connections are reset at once. */
  public static FaultProxy to(String host, int port) {
    return to(host, port, Ports.free());
  }

  /** Starts a proxy on a port of the caller's choice; see {@link Ports#free}. */
  public static FaultProxy to(String host, int port, int listenPort) {
    FaultProxy proxy = new FaultProxy(new InetSocketAddress(host, port), listenPort);
    proxy.heal();
    return proxy;
  }

  /** Returns the host that clients connect to. */
  public String host() {
    return Ports.LOOPBACK;
  }

  /** Returns the port that clients connect to. It never changes. */
  public int port() {
    return port;
  }

  /** Returns {@code host:port}. */
  public String address() {
    return host() + ":" + port;
  }

  /**
   * Keeps each new connection open this long for a target that is not listening yet. A proxy
   * accepts before it dials, which defeats a client that retries only a refused connection.
   */
  public void awaitTarget(Duration limit) {
    connectTimeout = limit;
  }

  /** Returns the totals since the proxy started. */
  public Traffic traffic() {
    return meter.read();
  }

  /** Returns how many connections are open now. */
  public int openConnections() {
    return connections.size();
  }

  @Override
  public void stall() {
    change(Flow.STALLED);
  }

  @Override
  public void cut() {
    change(Flow.CUT);
  }

  @Override
  public void strand() {
    connections.forEach(Connection::strand);
  }

  @Override
  public void reset() {
    // A copy, or a client that reconnects at once could lose its new connection as well.
    Set.copyOf(connections).forEach(Connection::reset);
  }

  @Override
  public synchronized void refuse() {
    Listener ending = listener;
    if (ending == null) {
      return;
    }
    listener = null;
    try {
      ending.socket().close();
      awaitEnd(ending.thread());
      reset();
      LoopbackPorts.awaitClosed(port);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot close " + address(), e);
    }
  }

  @Override
  public CompletableFuture<Void> dropNextReply() {
    return conditions.orderDrop();
  }

  @Override
  public void delay(Direction direction, Duration delay) {
    if (delay.isNegative()) {
      throw new IllegalArgumentException("A delay cannot be negative: " + delay);
    }
    conditions.delayNanos(direction, delay.toNanos());
  }

  @Override
  public synchronized void heal() {
    for (Direction direction : Direction.values()) {
      conditions.delayNanos(direction, 0);
    }
    CompletableFuture<Void> unused = conditions.takeDrop();
    if (unused != null) {
      unused.cancel(false);
    }
    change(Flow.OPEN);
  }

  /** Resets all connections and frees the port. */
  @Override
  public synchronized void close() {
    closed = true;
    refuse();
  }

  @Override
  public String toString() {
    return "FaultProxy[" + address() + " to " + target + "]";
  }

  private synchronized void change(Flow flow) {
    if (closed) {
      throw new IllegalStateException(this + " is closed");
    }
    conditions.flow(flow);
    connections.forEach(connection -> connection.conditionsChanged(flow == Flow.OPEN));
    if (listener == null) {
      try {
        ServerSocket socket = LoopbackPorts.listen(port);
        listener = new Listener(socket, Threads.start("proxy-accept", () -> accept(socket)));
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot listen on " + address(), e);
      }
    }
  }

  private void accept(ServerSocket socket) {
    try (socket) {
      while (true) {
        Connection connection =
            new Connection(socket.accept(), conditions, meter, connections::remove);
        connections.add(connection);
        meter.connected();
        connection.start(target, connectTimeout);
      }
    } catch (IOException closedByRefuse) {
      // Closing the socket is the only way to end a blocked accept.
    }
  }

  /** Until the accepting thread has ended, it can still add a connection. */
  private static void awaitEnd(Thread thread) {
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
