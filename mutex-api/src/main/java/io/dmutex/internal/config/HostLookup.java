package io.dmutex.internal.config;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The addresses of one host. Each connection asks for them anew, so that a name can move. But it
 * goes by the last answer if the name server is slow, since a hold may not outlast the wait.
 */
public final class HostLookup {
  private static final Logger LOG = LoggerFactory.getLogger(HostLookup.class);
  private static final Duration PATIENCE = Duration.ofMillis(100);

  private final String host;
  private final Executor threads;
  private volatile CompletableFuture<?> latest = CompletableFuture.completedFuture(null);
  private volatile List<InetAddress> last = List.of();

  /**
   * Asks nothing yet.
   *
   * @param threads runs the look-ups, which block
   */
  public HostLookup(String host, Executor threads) {
    this.host = host;
    this.threads = threads;
  }

  /** Starts a look-up, unless one is under way. */
  public synchronized void refresh() {
    if (latest.isDone()) {
      latest = CompletableFuture.runAsync(this::resolve, threads);
    }
  }

  /**
   * Returns an address. It blocks.
   *
   * @param turn chooses among several
   * @param limit how long to wait if there is no earlier answer to go by
   */
  public InetAddress address(int turn, Duration limit) throws UnknownHostException {
    refresh();
    try {
      latest.get((last.isEmpty() ? limit : PATIENCE).toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException | ExecutionException e) {
      LOG.debug("The name server has not answered for {}", host, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    List<InetAddress> known = last;
    if (known.isEmpty()) {
      throw new UnknownHostException(host);
    }
    return known.get(Math.floorMod(turn, known.size()));
  }

  private void resolve() {
    try {
      last = List.of(InetAddress.getAllByName(host));
    } catch (UnknownHostException e) {
      last = List.of(); // The old addresses may belong to someone else by now.
    }
  }
}
