package io.dmutex.postgres.internal;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.HostLookup;
import io.dmutex.internal.lease.Intervals;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/**
 * Opens the driver's sockets for it. The driver itself would wait for a slow name server, which a
 * hold may not outlast, and could not be stopped while it connects.
 */
public final class Dialer {
  /** The driver takes a socket factory only by its class name, so the target goes by thread. */
  private static final ThreadLocal<Target> TARGET = new ThreadLocal<>();

  private static final boolean DRIVER_SEES_FACTORY = driverSeesFactory();

  private final Duration timeout;
  private final DaemonThreads threads;
  private final Map<Address, Target> targets = new ConcurrentHashMap<>();
  private final Map<Thread, Socket> connecting = new ConcurrentHashMap<>();
  private volatile boolean closed;

  interface DriverCall {
    Connection connect() throws SQLException;
  }

  Dialer(Intervals intervals, DaemonThreads threads) {
    this.timeout = Duration.ofNanos(intervals.connectTimeout());
    this.threads = threads;
  }

  /** Has the driver use this class's sockets, unless the properties ask for others. */
  static void chooseSockets(Properties properties) {
    if (DRIVER_SEES_FACTORY
        && !properties.containsKey("localSocketAddress")
        && System.getProperty("socksProxyHost", "").isBlank()) {
      properties.putIfAbsent("socketFactory", Sockets.class.getName());
    }
  }

  /** Makes the call with sockets that this class connects. */
  Connection dial(Address address, Properties properties, DriverCall call) throws SQLException {
    chooseSockets(properties);
    TARGET.set(targets.computeIfAbsent(address, Target::new));
    try {
      return call.connect();
    } finally {
      TARGET.remove();
      connecting.remove(Thread.currentThread());
    }
  }

  void close() {
    closed = true;
    for (Socket socket : connecting.values()) {
      try {
        socket.close();
      } catch (IOException alreadyBroken) {
        // Which is as good.
      }
    }
  }

  /** An application server may load the driver above the application. */
  private static boolean driverSeesFactory() {
    try {
      return Class.forName(Sockets.class.getName(), false, Driver.class.getClassLoader())
          .equals(Sockets.class);
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  private final class Target {
    private final int port;
    private final HostLookup lookup;

    /** Moves on to the host's next address after a failure. */
    private final AtomicInteger turn = new AtomicInteger();

    Target(Address address) {
      port = address.port();
      lookup =
          new HostLookup(
              address.host(), task -> threads.factory("postgres-lookup").newThread(task).start());
    }

    Socket open() throws IOException {
      Socket socket = new PromptSocket();
      connecting.put(Thread.currentThread(), socket);
      int tried = turn.get();
      try {
        if (closed) {
          throw new IOException("the client is closed");
        }
        InetAddress host = lookup.address(tried, timeout);
        socket.connect(new InetSocketAddress(host, port), (int) timeout.toMillis());
        return socket;
      } catch (IOException e) {
        turn.compareAndSet(tried, tried + 1);
        socket.close();
        throw e;
      }
    }
  }

  /** Within {@link #dial}, gives the driver a socket that is connected already. */
  public static final class Sockets extends SocketFactory {
    private final @Nullable Target target = TARGET.get();

    /** For the driver. */
    public Sockets() {}

    @Override
    public Socket createSocket() throws IOException {
      return target == null ? new PromptSocket() : target.open();
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
      return createSocket();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
      return createSocket();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress from, int fromPort)
        throws IOException {
      return createSocket();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort)
        throws IOException {
      return createSocket();
    }
  }
}
