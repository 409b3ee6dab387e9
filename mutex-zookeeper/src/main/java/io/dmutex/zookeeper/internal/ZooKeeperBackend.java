package io.dmutex.zookeeper.internal;

import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.concurrent.SystemScheduler;
import io.dmutex.internal.config.ClientSettings;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.text.Names;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import io.dmutex.zookeeper.internal.connection.CuratorClient;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.marker.MarkerTracker;
import io.dmutex.zookeeper.internal.queue.LockQueues;
import io.dmutex.zookeeper.internal.session.Session;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Locks as queues of ephemeral, sequential nodes. */
public final class ZooKeeperBackend implements Backend {
  /** The root, unless the user names another. */
  public static final String DEFAULT_ROOT = "/dmutex";

  private static final String SERVERS_NODES = "/zookeeper, where the server keeps its own nodes";
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(1);

  private final DaemonThreads threads = new DaemonThreads();
  private final SystemScheduler scheduler = new SystemScheduler(threads, "zookeeper");
  private final ScheduledThreadPoolExecutor poller = threads.scheduler("zookeeper-session");
  private final CuratorClient client;
  private final Layout layout;
  private final String description;
  private final Session session;
  private final LockQueues queues;
  private final Admin admin;

  private ZooKeeperBackend(CuratorClient client, Layout layout, ClientSettings settings) {
    this.client = client;
    this.layout = layout;
    this.description = "ZooKeeper at " + client.connectString();
    // The poller has work only when the connection changes, and keeps no thread in between.
    poller.setKeepAliveTime(1, TimeUnit.SECONDS);
    poller.allowCoreThreadTimeOut(true);
    this.session = new Session(client, layout.root(), settings.timing(), scheduler, poller);
    ThreadFactory probes = threads.factory("zookeeper-marker");
    MarkerTracker marker = new MarkerTracker(client, layout, session, probes, settings);
    this.queues = new LockQueues(client, layout, session, marker);
    this.admin = new Admin(client, session, layout, settings);
    marker.listen(queues);
  }

  /**
   * Opens a backend without waiting for a server.
   *
   * @param root a path from {@link Layout#cleanPath}, below any namespace and chroot
   */
  public static Backend open(CuratorClient client, String root, ClientSettings settings) {
    String namespace = Layout.cleanPath("The namespace", client.namespace());
    String fullRoot = namespace + root;
    if (belongsToServer(client, fullRoot)) {
      throw new IllegalArgumentException("The root cannot lie in " + SERVERS_NODES);
    }
    ZooKeeperBackend backend = new ZooKeeperBackend(client, new Layout(fullRoot), settings);
    backend.session.start(backend.queues, backend.admin::resumed);
    return backend;
  }

  /** Returns the root that a URI names. */
  public static String rootOf(MutexUri uri) {
    return uri.path().isEmpty() ? DEFAULT_ROOT : Layout.cleanPath("The URI's path", uri.path());
  }

  @Override
  public Timing timing() {
    return session.timing();
  }

  @Override
  public String describe() {
    return description;
  }

  @Override
  public String describeNamespace() {
    return "root " + Names.quote(layout.root());
  }

  @Override
  public Attempt request(LockRequest request, LockListener listener) {
    if (layout.isTop() && belongsToServer(client, layout.pathOf(request.name()))) {
      listener.refused(new MutexUnavailableException("a lock cannot be " + SERVERS_NODES));
      return () -> CompletableFuture.completedFuture(Attempt.Ending.ENDED);
    }
    return queues.request(request, listener);
  }

  @Override
  public boolean passesLocally() {
    return true;
  }

  @Override
  public void together(Runnable requests) {
    // Each request is then a task behind this one, and they run without a gap.
    scheduler.execute(requests);
  }

  @Override
  public BackendAdmin admin() {
    return admin;
  }

  @Override
  public void close() {
    // A borrowed session outlives us, so it is followed until the last of our nodes is gone.
    CompletableFuture<Void> cleanedUp = new CompletableFuture<>();
    scheduler.execute(() -> queues.close(() -> cleanedUp.complete(null), session::stop));
    scheduler.atMost(CLOSE_TIMEOUT.toNanos(), cleanedUp).join();
    // An interrupt would keep the client from ending its session.
    boolean interrupted = Thread.interrupted();
    client.close();
    scheduler.stop();
    poller.shutdown();
    threads.awaitEnd(CLOSE_TIMEOUT);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static boolean belongsToServer(CuratorClient client, String path) {
    return client.chroot().isEmpty() && (path + "/").startsWith("/zookeeper/");
  }
}
