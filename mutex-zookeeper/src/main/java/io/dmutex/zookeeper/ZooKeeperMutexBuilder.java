package io.dmutex.zookeeper;

import static java.util.Objects.requireNonNull;

import io.dmutex.MutexClient;
import io.dmutex.spi.Backends;
import io.dmutex.spi.MutexUri;
import io.dmutex.spi.Timing;
import io.dmutex.zookeeper.internal.ZooKeeperBackend;
import io.dmutex.zookeeper.internal.connection.BorrowedLink;
import io.dmutex.zookeeper.internal.connection.Ensemble;
import io.dmutex.zookeeper.internal.connection.Link;
import io.dmutex.zookeeper.internal.connection.OwnedLink;
import io.dmutex.zookeeper.internal.format.Layout;
import java.time.Duration;
import java.util.function.Function;
import org.apache.curator.framework.CuratorFramework;

/**
 * Builds a {@link MutexClient} on ZooKeeper, from a URI or on the application's own Curator client.
 * The lock {@code orders} is the node {@code ROOT/orders}, and it and an {@code InterProcessMutex}
 * on that path exclude each other.
 *
 * <p>A builder is not thread-safe. It may build any number of clients.
 */
public final class ZooKeeperMutexBuilder {
  private final Function<Timing, Link> links;
  private final boolean borrows;
  private String root;
  private Timing timing;
  private long tokenFloor;

  private ZooKeeperMutexBuilder(
      Function<Timing, Link> links, boolean borrows, String root, Timing timing) {
    this.links = links;
    this.borrows = borrows;
    this.root = root;
    this.timing = timing;
  }

  /**
   * Starts from a URI such as {@code zookeeper://h1:2181,h2:2181/ROOT}. Each client that is built
   * has a session of its own.
   *
   * @throws IllegalArgumentException if the URI is bad, or a file that it names cannot be read
   */
  public static ZooKeeperMutexBuilder fromUri(String uri) {
    MutexUri parsed = MutexUri.parse(uri);
    Ensemble ensemble = new Ensemble(parsed);
    return new ZooKeeperMutexBuilder(
            timing -> new OwnedLink(ensemble, timing),
            /* borrows= */ false,
            ZooKeeperBackend.rootOf(parsed),
            parsed.timing())
        .tokenFloor(parsed.tokenFloor());
  }

  /**
   * Starts from the application's Curator client, and uses its session, namespace, authentication
   * and ACLs. The Curator client is never started, closed or reconfigured. Close it last.
   *
   * <p>Replies reach the locks on that client's event thread, so a watcher of the application's
   * that blocks there can cost a hold.
   */
  public static ZooKeeperMutexBuilder borrow(CuratorFramework curator) {
    requireNonNull(curator, "curator");
    return new ZooKeeperMutexBuilder(
        timing -> new BorrowedLink(curator),
        /* borrows= */ true,
        ZooKeeperBackend.DEFAULT_ROOT,
        Timing.DEFAULT);
  }

  /**
   * Sets the node whose children are the locks, below any chroot and namespace. The default is the
   * URI's path, or else {@code /dmutex}.
   *
   * @throws IllegalArgumentException if ZooKeeper allows no such path
   */
  public ZooKeeperMutexBuilder root(String path) {
    root = Layout.cleanPath("The root", path);
    return this;
  }

  /**
   * Sets how long a dead holder blocks the others: the session timeout to ask for. The server may
   * grant another. The default is the URI's {@code lease}, or else 10 seconds.
   *
   * @throws IllegalStateException if the Curator client is borrowed, and so has its own
   */
  public ZooKeeperMutexBuilder lease(Duration lease) {
    if (borrows) {
      throw new IllegalStateException(
          "The lease of a borrowed Curator client is its session timeout; set it on that client");
    }
    timing = timing.withLease(lease);
    return this;
  }

  /**
   * Sets the bound on calls that have no {@code maxWait}. The default is the URI's {@code timeout},
   * or else 5 seconds.
   */
  public ZooKeeperMutexBuilder timeout(Duration timeout) {
    timing = timing.withTimeout(timeout);
    return this;
  }

  /**
   * Sets a number that every fencing token will be above, for locks that move here from another
   * deployment. All clients of a lock need the same one. The default is the URI's {@code
   * token-floor}, or else 0.
   *
   * @throws IllegalArgumentException if it is negative or leaves too little room above it
   */
  public ZooKeeperMutexBuilder tokenFloor(long floor) {
    tokenFloor = Backends.checkFloor(floor);
    return this;
  }

  /**
   * Returns a new client, without waiting for a server.
   *
   * @throws IllegalArgumentException if the root is one that the server keeps for itself
   */
  public MutexClient build() {
    return Backends.client(ZooKeeperBackend.open(links.apply(timing), root, timing), tokenFloor);
  }
}
