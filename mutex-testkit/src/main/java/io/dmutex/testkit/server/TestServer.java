package io.dmutex.testkit.server;

import io.dmutex.testkit.internal.Leftovers;
import io.dmutex.testkit.internal.Threads;
import io.dmutex.testkit.proxy.FaultProxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;

/**
 * A real server that a test owns. It keeps one address through any number of restarts. Closing it,
 * or the end of the JVM, removes its process or container and its data.
 */
public abstract sealed class TestServer implements AutoCloseable
    permits PgBouncer, PostgresServer, RedisServer, ZooKeeperServer {
  private static final Duration START_TIMEOUT = Duration.ofSeconds(60);

  private final String host;
  private final int port;
  private final Launcher launcher;
  private boolean frozen;
  private boolean closed;

  TestServer(String host, int port, Launcher launcher) {
    this.host = host;
    this.port = port;
    this.launcher = launcher;
  }

  /** Returns the host to connect to. */
  public final String host() {
    return host;
  }

  /** Returns the port to connect to. */
  public final int port() {
    return port;
  }

  /** Returns {@code host:port}. */
  public final String address() {
    return host + ":" + port;
  }

  /** Returns a URI for {@code MutexClient.connect}. It has options only for TLS. */
  public final String uri() {
    return uriAt(address());
  }

  /** Returns the same as {@link #uri()}, for a client that goes through a proxy. */
  public final String uri(FaultProxy proxy) {
    return uriAt(proxy.address());
  }

  /** Starts a new proxy in front of this server. The caller closes it. */
  public final FaultProxy newProxy() {
    return FaultProxy.to(host, port);
  }

  /** Returns whether the server has been started and has not ended since. */
  public final synchronized boolean isRunning() {
    return launcher.isRunning();
  }

  /** Asks the server to shut down, if it runs, and waits until it has. Its data stays. */
  public final synchronized void stop() {
    if (launcher.isRunning()) {
      resume();
      launcher.stop(true);
    }
  }

  /** Ends the server without warning, if it runs. Its data stays. */
  public final synchronized void kill() {
    if (launcher.isRunning()) {
      launcher.stop(false);
    }
    frozen = false;
  }

  /** Stops the running server with SIGSTOP. Its connections stay open, and nothing answers. */
  public final synchronized void freeze() {
    if (!launcher.isRunning()) {
      throw new IllegalStateException(this + " is not running");
    }
    setFrozen(true);
  }

  /** Lets the server go on, if it is frozen. */
  public final synchronized void resume() {
    if (frozen) {
      setFrozen(false);
    }
  }

  /** Kills the server if it runs, starts it with its data, and waits until it answers. */
  public final synchronized void restart() {
    if (closed) {
      throw new IllegalStateException(this + " is closed");
    }
    kill();
    try {
      launcher.start();
      awaitAnswer();
    } catch (IOException e) {
      throw new UncheckedIOException(this + " did not start: " + e.getMessage(), e);
    } catch (InterruptedException e) {
      throw Threads.interrupted(e);
    }
  }

  /** Does the same as {@link #restart()}, but the server comes back with nothing stored. */
  public final synchronized void restartEmpty() {
    kill();
    try {
      if (!closed) {
        launcher.eraseData();
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot remove the data of " + this, e);
    }
    restart();
  }

  /** Kills the server and removes its data. Closing again does nothing. */
  @Override
  public final synchronized void close() {
    closed = true;
    erase();
    Leftovers.remove(this);
  }

  @Override
  public final String toString() {
    return getClass().getSimpleName() + "[" + address() + "]";
  }

  abstract String uriAt(String address);

  /** Whether the server is ready for clients, which is later than its port is open. */
  abstract boolean answers() throws IOException;

  final void startFirst() {
    Leftovers.add(this);
    try {
      restart();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  final synchronized boolean isAwake() {
    return !frozen && launcher.isRunning();
  }

  final Socket connect(int toPort, Duration timeout) throws IOException {
    Socket socket = new Socket();
    try {
      socket.connect(new InetSocketAddress(host, toPort), (int) timeout.toMillis());
      socket.setSoTimeout((int) timeout.toMillis());
      return socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  private void setFrozen(boolean wanted) {
    try {
      launcher.freeze(wanted);
      frozen = wanted;
    } catch (InterruptedException e) {
      throw Threads.interrupted(e);
    }
  }

  private void erase() {
    kill();
    try {
      launcher.erase();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot remove the data of " + this, e);
    }
  }

  private void awaitAnswer() throws IOException, InterruptedException {
    long deadline = System.nanoTime() + START_TIMEOUT.toNanos();
    IOException silence = null;
    while (launcher.isRunning() && deadline - System.nanoTime() > 0) {
      try {
        if (answers()) {
          return;
        }
      } catch (IOException e) {
        silence = e;
      }
      Thread.sleep(10);
    }
    String what = launcher.isRunning() ? "no answer in " + START_TIMEOUT : "it ended at once";
    throw new IOException(what + "\n" + launcher.log(), silence);
  }
}
