package io.dmutex.testkit.proxy;

import io.dmutex.testkit.internal.Threads;
import io.dmutex.testkit.proxy.Conditions.Flow;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** One client's connection through a proxy: two sockets, and a pump for each direction. */
final class Connection {
  private static final int CONNECT_TIMEOUT_MILLIS = 10_000;
  private static final Duration REDIAL_PAUSE = Duration.ofMillis(20);

  // A close and a reset travel like bytes, so that faults hold them back and drop them too.
  private static final byte[] CLOSE = new byte[0];
  private static final byte[] RESET = new byte[0];

  private final Socket client;
  private final Conditions conditions;
  private final Meter meter;
  private final Consumer<Connection> onEnd;
  private final DelayLine toServer;
  private final DelayLine toClient;
  private final AtomicBoolean answered = new AtomicBoolean(true);
  private final AtomicInteger openDirections = new AtomicInteger(2);
  private volatile Socket server = new Socket();
  private volatile boolean lostBytes;
  private volatile boolean stranded;

  Connection(Socket client, Conditions conditions, Meter meter, Consumer<Connection> onEnd) {
    this.client = client;
    this.conditions = conditions;
    this.meter = meter;
    this.onEnd = onEnd;
    toServer = newLine(Direction.TO_SERVER);
    toClient = newLine(Direction.TO_CLIENT);
  }

  void start(InetSocketAddress target, Duration connectTimeout) {
    Threads.start("proxy-to-server", () -> connectAndPump(target, connectTimeout));
  }

  void strand() {
    stranded = true;
  }

  void conditionsChanged(boolean flush) {
    resetIfBroken();
    toServer.wake(flush);
    toClient.wake(flush);
  }

  void reset() {
    end(true);
  }

  private DelayLine newLine(Direction direction) {
    return new DelayLine(
        this::stalled, () -> conditions.delayNanos(direction), bytes -> deliver(direction, bytes));
  }

  private void connectAndPump(InetSocketAddress target, Duration connectTimeout) {
    try {
      client.setTcpNoDelay(true);
      connect(target, System.nanoTime() + connectTimeout.toNanos());
    } catch (IOException e) {
      // The pumps find the socket unusable and pass that on as a reset.
      close(server, true);
    }
    Threads.start("proxy-to-client", () -> pump(Direction.TO_CLIENT, server, toClient));
    pump(Direction.TO_SERVER, client, toServer);
  }

  private void connect(InetSocketAddress target, long deadline) throws IOException {
    while (true) {
      try {
        server.setTcpNoDelay(true);
        server.connect(target, CONNECT_TIMEOUT_MILLIS);
        return;
      } catch (ConnectException refused) {
        if (deadline - System.nanoTime() <= 0 || client.isClosed()) {
          throw refused;
        }
        close(server, true);
        Threads.sleep(REDIAL_PAUSE);
        server = new Socket();
      }
    }
  }

  private void pump(Direction direction, Socket from, DelayLine line) {
    try {
      byte[] last = CLOSE;
      try {
        InputStream in = from.getInputStream();
        byte[] buffer = new byte[16 * 1024];
        for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
          if (direction == Direction.TO_SERVER) {
            meter.request(length, answered.getAndSet(false));
          }
          forward(Arrays.copyOf(buffer, length), line);
        }
      } catch (IOException e) {
        last = RESET;
      }
      forward(last, line);
    } catch (InterruptedException e) {
      reset();
    }
  }

  private void forward(byte[] bytes, DelayLine line) throws InterruptedException {
    if (!swallowed()) {
      line.send(bytes);
    }
  }

  @SuppressWarnings("ReferenceEquality") // CLOSE and RESET are markers.
  private void deliver(Direction direction, byte[] bytes) {
    if (swallowed()) {
      return;
    }
    Socket to = direction == Direction.TO_SERVER ? server : client;
    try {
      if (bytes == RESET) {
        reset();
      } else if (bytes == CLOSE) {
        to.shutdownOutput();
        if (openDirections.decrementAndGet() == 0) {
          end(false);
        }
      } else if (direction == Direction.TO_SERVER || admitReply(bytes.length)) {
        to.getOutputStream().write(bytes);
      }
    } catch (IOException e) {
      reset();
    }
  }

  /** Counts a reply before the client can act on it, or drops it if that was ordered. */
  private boolean admitReply(int length) {
    CompletableFuture<Void> drop = conditions.takeDrop();
    if (drop != null) {
      reset();
      drop.complete(null);
      return false;
    }
    meter.reply(length);
    answered.set(true);
    return true;
  }

  private boolean stalled() {
    return conditions.flow() == Flow.STALLED;
  }

  /** Whether a burst is lost. After one is, the stream has a gap and nothing more may follow. */
  private boolean swallowed() {
    if (!lostBytes && !stranded && conditions.flow() != Flow.CUT) {
      return false;
    }
    lostBytes = true;
    resetIfBroken(); // The cut may have ended since the test above.
    return true;
  }

  private void resetIfBroken() {
    if (lostBytes && !stranded && conditions.flow() == Flow.OPEN) {
      reset();
    }
  }

  private void end(boolean abruptly) {
    close(server, abruptly);
    close(client, abruptly);
    toServer.close();
    toClient.close();
    onEnd.accept(this);
  }

  private static void close(Socket socket, boolean abruptly) {
    try (socket) {
      socket.setSoLinger(abruptly, 0);
    } catch (IOException alreadyClosed) {
      // Either direction may end the connection first.
    }
  }
}
