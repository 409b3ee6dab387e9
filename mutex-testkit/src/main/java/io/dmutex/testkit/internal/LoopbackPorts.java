package io.dmutex.testkit.internal;

import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/** Finds loopback ports on which a server can stop and start again. */
public final class LoopbackPorts {
  /** The address that everything in the testkit listens on. */
  public static final String LOOPBACK = "127.0.0.1";

  // Below the range from which systems number outgoing connections. Within it, any client could
  // take a stopped server's port, and one that retries that port could connect to itself.
  private static final int FIRST = 10_000;
  private static final int COUNT = 22_000;

  // A port is unbound while its server is stopped, so a probe cannot tell that another JVM has it.
  // A JVM therefore claims a block of ports by listening on the first one.
  private static final int BLOCK = 100;
  private static final int MAX_CLAIMS = 70;
  private static final Map<Integer, ServerSocket> CLAIMS = new LinkedHashMap<>();

  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration CLOSE_POLL_INTERVAL = Duration.ofMillis(1);

  private static int next = ThreadLocalRandom.current().nextInt(COUNT);

  private LoopbackPorts() {}

  /** Returns a port that is free now, and that no JVM with this testkit was given lately. */
  public static synchronized int free() {
    IOException refusal = null;
    for (int tries = 0; tries < COUNT; tries++) {
      next = (next + 1) % COUNT;
      int port = FIRST + next;
      try {
        probe(port);
        return port;
      } catch (IOException e) {
        refusal = e;
      }
    }
    throw new IllegalStateException("Found no free port on " + LOOPBACK, refusal);
  }

  /** Returns a free port such that the one so far above it is free too. */
  public static synchronized int freePair(int distance) {
    IOException refusal = null;
    for (int tries = 0; tries < 1_000; tries++) {
      int one = free();
      int other = one + distance < FIRST + COUNT ? one + distance : one - distance;
      try {
        probe(other);
        return Math.min(one, other);
      } catch (IOException e) {
        refusal = e;
      }
    }
    throw new IllegalStateException("Found no free pair of ports on " + LOOPBACK, refusal);
  }

  /** Returns the socket address of a port on {@link #LOOPBACK}. */
  @SuppressWarnings("AddressSelection") // A literal names one address.
  public static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(LOOPBACK, port);
  }

  /** Opens a port. */
  public static ServerSocket listen(int port) throws IOException {
    ServerSocket socket = new ServerSocket();
    try {
      socket.bind(loopback(port), 512);
      return socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  /**
   * Waits until a port that this JVM has just closed is really closed. A process that another
   * thread is starting has a copy of every socket for a moment, and until it drops that copy, the
   * port takes connections and cannot be opened again. An interrupt stays set.
   */
  public static void awaitClosed(int port) throws IOException {
    long deadline = System.nanoTime() + CLOSE_TIMEOUT.toNanos();
    while (true) {
      try {
        bindBriefly(port);
        return;
      } catch (BindException stillOpen) {
        if (deadline - System.nanoTime() <= 0) {
          throw new IOException("Something else listens on " + LOOPBACK + ":" + port, stillOpen);
        }
        LockSupport.parkNanos(CLOSE_POLL_INTERVAL.toNanos());
      }
    }
  }

  private static void probe(int port) throws IOException {
    claimBlockOf(port);
    bindBriefly(port);
  }

  /** Does not listen, since a starting process's copy of that socket would keep the port taken. */
  private static void bindBriefly(int port) throws IOException {
    try (Socket socket = new Socket()) {
      socket.setReuseAddress(true);
      socket.bind(loopback(port));
    }
  }

  private static void claimBlockOf(int port) throws IOException {
    int first = port - port % BLOCK;
    if (CLAIMS.containsKey(first)) {
      return;
    }
    CLAIMS.put(first, listen(first));
    if (CLAIMS.size() > MAX_CLAIMS) {
      Iterator<ServerSocket> oldestFirst = CLAIMS.values().iterator();
      oldestFirst.next().close();
      oldestFirst.remove();
    }
  }
}
