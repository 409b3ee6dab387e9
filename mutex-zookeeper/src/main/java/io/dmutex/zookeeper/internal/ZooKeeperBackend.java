package io.dmutex.zookeeper.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.MutexInfo;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.DaemonThreads;
import io.dmutex.spi.Finding;
import io.dmutex.spi.MutexUri;
import io.dmutex.spi.Ticket;
import io.dmutex.spi.Timing;
import io.dmutex.zookeeper.internal.connection.Link;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.queue.Locks;
import io.dmutex.zookeeper.internal.session.Session;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledExecutorService;

/** Locks as queues of ephemeral, sequential nodes. */
public final class ZooKeeperBackend implements Backend {
  /** The root, unless the user names another. */
  public static final String DEFAULT_ROOT = "/dmutex";

  private static final Duration CLOSE_WAIT = Duration.ofSeconds(1);

  private final DaemonThreads threads = new DaemonThreads();
  private final ScheduledExecutorService timer = threads.scheduler("zookeeper");
  private final Link link;
  private final String description;
  private final Session session;
  private final Locks locks;
  private final Admin admin;
  private final Checkup checkup;

  private ZooKeeperBackend(Link link, Layout layout, Timing timing) {
    this.link = link;
    this.description = "ZooKeeper at " + link.connectString();
    this.session = new Session(link, layout.root(), timing, timer);
    this.locks = new Locks(link, layout, session);
    this.admin = new Admin(session, layout, timer, link.isShared());
    this.checkup = new Checkup(link, locks, session, timer, layout.root(), timing.lease());
  }

  /**
   * Opens a backend without waiting for a server.
   *
   * @param root a path from {@link Layout#cleanPath}, below any namespace and chroot
   */
  public static Backend open(Link link, String root, Timing timing) {
    String namespace = Layout.cleanPath("The namespace", link.curator().getNamespace());
    String fullRoot = namespace + root;
    if (link.chroot().isEmpty()
        && (fullRoot.isEmpty() || (fullRoot + "/").startsWith("/zookeeper/"))) {
      throw new IllegalArgumentException(
          "The root cannot be / or lie in /zookeeper, where the server keeps its own nodes");
    }
    ZooKeeperBackend backend = new ZooKeeperBackend(link, new Layout(fullRoot), timing);
    backend.session.start(backend.locks, backend.admin::resumed);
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
  public Ticket request(Attempt attempt) {
    return locks.request(attempt);
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return admin.inspect(name);
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit) {
    return admin.list(prefix, limit);
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    return admin.breakHold(name, holdId);
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    return checkup.run();
  }

  @Override
  public void close() {
    // A borrowed session outlives us, so it is followed until the last of our nodes is gone.
    CountDownLatch tidied = new CountDownLatch(1);
    session.serial().execute(() -> locks.close(tidied::countDown, session::stop));
    // An interrupt would keep the client from ending its session.
    boolean interrupted = Thread.interrupted();
    try {
      boolean unused = tidied.await(CLOSE_WAIT.toMillis(), MILLISECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    link.close();
    timer.shutdown();
    threads.awaitEnd(CLOSE_WAIT);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
