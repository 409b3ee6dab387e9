package io.dmutex.zookeeper;

import static java.util.Objects.requireNonNull;

import io.dmutex.MutexClient;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.ClientSettings;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.config.Timing;
import io.dmutex.zookeeper.internal.ZooKeeperBackend;
import io.dmutex.zookeeper.internal.connection.BorrowedClient;
import io.dmutex.zookeeper.internal.connection.CuratorClient;
import io.dmutex.zookeeper.internal.connection.Ensemble;
import io.dmutex.zookeeper.internal.connection.OwnedClient;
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
  private final Function<Timing, CuratorClient> clients;
  private final boolean borrows;
  private String root;
  private ClientSettings settings;

  private ZooKeeperMutexBuilder(
      Function<Timing, CuratorClient> clients,
      boolean borrows,
      String root,
      ClientSettings settings) {
    this.clients = clients;
    this.borrows = borrows;
    this.root = root;
    this.settings = settings;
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
        timing -> new OwnedClient(ensemble, timing),
        /* borrows= */ false,
        ZooKeeperBackend.rootOf(parsed),
        parsed.settings());
  }

  /**
   * Starts from the application's Curator client, and uses its session, namespace, authentication
   * and ACLs. The Curator client is never started, closed or reconfigured. Close it last: closing
   * it first loses its holds, and waits up to a second for their listeners.
   *
   * <p>Replies reach the locks on that client's event thread, so a watcher of the application's
   * that blocks there can cost a hold.
   */
  public static ZooKeeperMutexBuilder borrow(CuratorFramework curator) {
    requireNonNull(curator, "curator");
    return new ZooKeeperMutexBuilder(
        timing -> new BorrowedClient(curator),
        /* borrows= */ true,
        ZooKeeperBackend.DEFAULT_ROOT,
        ClientSettings.DEFAULT);
  }

  /**
   * Sets the node whose children are the locks, below any chroot and namespace. The default is the
   * URI's path, or else {@code /dmutex}. With {@code /}, the lock {@code orders} is {@code
   * /orders}.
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
    settings = settings.withLease(lease);
    return this;
  }

  /**
   * Sets the bound on calls that have no {@code maxWait}. The default is the URI's {@code timeout},
   * or else 5 seconds.
   */
  public ZooKeeperMutexBuilder timeout(Duration timeout) {
    settings = settings.withTimeout(timeout);
    return this;
  }

  /**
   * Sets a number that every fencing token will be above, for locks that move here from another
   * deployment. The root keeps the highest floor that any of its clients has had, and all of them
   * use that. The default is the URI's {@code token-floor}, or else 0.
   *
   * @throws IllegalArgumentException if it is negative or leaves too little room above it
   */
  public ZooKeeperMutexBuilder tokenFloor(long floor) {
    settings = settings.withTokenFloor(floor);
    return this;
  }

  /**
   * Sets how long nothing is granted after ZooKeeper may have come back without its data. It is
   * safe only if no client's lease is longer. The default is the URI's {@code restart-wait}, or
   * else the longest lease that this client or the root knows of.
   *
   * @throws IllegalArgumentException if it is negative or longer than 24 hours
   */
  public ZooKeeperMutexBuilder restartWait(Duration wait) {
    settings = settings.withRestartWait(wait);
    return this;
  }

  /**
   * Returns a new client, without waiting for a server.
   *
   * @throws IllegalArgumentException if the root is one that the server keeps for itself, or a
   *     borrowed client is a namespace view of a Curator older than 5.9
   */
  public MutexClient build() {
    String fixedRoot = root;
    ClientSettings fixed = settings;
    return MutexClients.open(
        () -> ZooKeeperBackend.open(clients.apply(fixed.timing()), fixedRoot, fixed));
  }
}
