package io.dmutex.zookeeper.internal.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.internal.concurrent.Clock;
import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.config.Timing;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.curator.CuratorZookeeperClient;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.CuratorListener;
import org.apache.curator.framework.listen.Listenable;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Curator client that we build from a URI and close. */
public final class OwnedClient implements CuratorClient {
  private static final Logger LOG = LoggerFactory.getLogger(OwnedClient.class);

  /** The longest reply that the client accepts. The default of 1 MiB is too short for a root. */
  private static final int MAX_REPLY_BYTES = 64 << 20;

  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(1);

  /** Enough to load the libraries, which then takes nothing from the first call's timeout. */
  private static final Duration START_PATIENCE = Duration.ofSeconds(1);

  private static final long LOGIN_PAUSE_MILLIS = 2_000;

  private final DaemonThreads threads = new DaemonThreads();
  private final Ensemble ensemble;
  private final Duration lease;
  private final Dialer dialer;
  private final CompletableFuture<CuratorFramework> curator = new CompletableFuture<>();
  private final AtomicBoolean loggingIn = new AtomicBoolean();

  private volatile String whyNotBuilt =
      "the client libraries are still loading. They look up this machine's own name, so check"
          + " that it resolves quickly";

  /** Guarded by this, so that no session is opened after {@link #close}. */
  private boolean closed;

  /** Prepares the client, without building it. */
  public OwnedClient(Ensemble ensemble, Timing timing) {
    this.ensemble = ensemble;
    this.lease = timing.lease();
    this.dialer =
        new Dialer(ensemble.servers(), new ServerProbe(ensemble.tls()), lease, inThread("lookup"));
  }

  @Override
  public CompletableFuture<CuratorFramework> curator() {
    return curator;
  }

  @Override
  public String namespace() {
    return "";
  }

  @Override
  public Object sessionOwner() {
    return this;
  }

  @Override
  public Listenable<CuratorListener> events() {
    return curator.join().getCuratorListenable();
  }

  @Override
  public DataLossDetector newDataLossDetector(ZooKeeper disconnected) {
    return new DataLossDetector(
        this, disconnected.getClientConfig(), ensemble.tls(), ensemble::digest);
  }

  @Override
  public String connectString() {
    return ensemble.connectString();
  }

  @Override
  public boolean isShared() {
    return false;
  }

  @Override
  public int maxReplyBytes() {
    return MAX_REPLY_BYTES;
  }

  @Override
  public int maxNames() {
    return 500_000;
  }

  @Override
  public boolean keepsRoot() {
    return ensemble.creatorOnly();
  }

  @Override
  public List<ACL> aclFor(String path) {
    return ensemble.creatorOnly() ? ZooDefs.Ids.CREATOR_ALL_ACL : ZooDefs.Ids.OPEN_ACL_UNSAFE;
  }

  @Override
  public OptionalLong connectingSince() {
    return OptionalLong.of(dialer.connectedDialAt());
  }

  @Override
  public String problem() {
    return curator.isDone() ? dialer.problem() : whyNotBuilt;
  }

  @Override
  public CompletableFuture<Optional<String>> serverVersion() {
    return CompletableFuture.supplyAsync(dialer::serverVersion, inThread("probe"));
  }

  /**
   * ZooKeeper and Curator each look up this machine's own name while their classes load, and no
   * setting stops that. So they load side by side, and not on the caller's thread.
   */
  @Override
  public void start(Clock clock, Runnable problemChanged) {
    dialer.start(clock, problemChanged);
    inThread("start").execute(() -> load(ZooKeeper.class));
    try {
      CompletableFuture.runAsync(() -> buildAndStart(problemChanged), inThread("start"))
          .get(START_PATIENCE.toMillis(), MILLISECONDS);
    } catch (TimeoutException | ExecutionException e) {
      LOG.debug("The client has not started yet", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void reconnect() {
    // Closing a TLS connection blocks.
    inThread("reconnect").execute(dialer::dropConnection);
  }

  /** A refused handle never dials again, and Curator does not replace it. */
  @Override
  public void logInAgain(ZooKeeper refused) {
    if (loggingIn.compareAndSet(false, true)) {
      inThread("reconnect")
          .execute(
              () -> {
                try {
                  dialer.pause(LOGIN_PAUSE_MILLIS);
                  replace(refused);
                } finally {
                  loggingIn.set(false);
                }
              });
    }
  }

  @Override
  public void close() {
    dialer.close();
    synchronized (this) {
      closed = true;
    }
    if (curator.isDone()) {
      curator.join().close();
    }
    threads.awaitEnd(CLOSE_TIMEOUT);
    dialer.awaitEnd(CLOSE_TIMEOUT);
  }

  private void buildAndStart(Runnable problemChanged) {
    try {
      load(CuratorFrameworkFactory.class);
      load(ZooKeeper.class);
      startUnlessClosed();
    } catch (RuntimeException | LinkageError e) {
      LOG.error("The ZooKeeper client could not be started", e);
      whyNotBuilt = "the client could not be started: " + e;
    }
    problemChanged.run();
  }

  private synchronized void startUnlessClosed() {
    if (closed) {
      return;
    }
    CuratorFramework built =
        CuratorFrameworkFactory.builder()
            .connectString(ensemble.connectString())
            // The tracker would swap in the servers' own addresses, and bypass proxies and NAT.
            .ensembleTracker(false)
            .sessionTimeoutMs((int) lease.toMillis())
            .connectionTimeoutMs((int) lease.toMillis())
            .retryPolicy(new RetryNTimes(0, 0))
            .threadFactory(threads.factory("curator"))
            .zookeeperFactory((servers, timeout, watcher, readOnly) -> newHandle(watcher))
            .build();
    curator.complete(built);
    built.start();
  }

  private ZooKeeper newHandle(Watcher watcher) throws IOException {
    ZKClientConfig config = ensemble.tls().map(Tls::newConfig).orElseGet(ZKClientConfig::new);
    config.setProperty(ZKClientConfig.JUTE_MAXBUFFER, Integer.toString(MAX_REPLY_BYTES));
    // This bounds blocking calls only, and closing the session is the only one that we make.
    config.setProperty(
        ZKClientConfig.ZOOKEEPER_REQUEST_TIMEOUT, Long.toString(CLOSE_TIMEOUT.toMillis()));
    Sasl.skipNeedlessLookUp(config);
    Dialer.Hosts hosts = dialer.newHosts(new DigestLogin(ensemble::digest));
    ZooKeeper handle =
        new ZooKeeper(connectString(), (int) lease.toMillis(), watcher, false, hosts, config);
    hosts.serve(handle);
    return handle;
  }

  private synchronized void replace(ZooKeeper refused) {
    CuratorZookeeperClient client = curator.join().getZookeeperClient();
    try {
      if (!closed && refused.equals(client.getZooKeeper())) {
        client.reset();
      }
    } catch (Exception e) {
      LOG.debug("Could not open a new session; the next heartbeat tries again", e);
    }
  }

  private Executor inThread(String role) {
    return task -> threads.factory("zookeeper-" + role).newThread(task).start();
  }

  private static void load(Class<?> library) {
    try {
      Class.forName(library.getName(), /* initialize= */ true, library.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }
}
