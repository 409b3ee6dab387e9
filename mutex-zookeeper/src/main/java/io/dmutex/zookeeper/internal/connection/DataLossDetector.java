package io.dmutex.zookeeper.internal.connection;

import io.dmutex.internal.config.Address;
import io.dmutex.zookeeper.internal.format.Marker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.apache.zookeeper.AsyncCallback.DataCallback;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out, during one outage, whether the servers have come back without their data.
 *
 * <p>The client cannot see that for itself. A server hangs up, without a reason, on a client that
 * has seen later transactions than it has, so the client would try on for longer than its lease. A
 * new session has seen nothing and is let in, so this reads the marker in one.
 */
public final class DataLossDetector {
  private static final Logger LOG = LoggerFactory.getLogger(DataLossDetector.class);

  /** Well within the second that a newcomer waits on a local server. */
  private static final Duration LOOPBACK_INTERVAL = Duration.ofMillis(100);

  /** Most outages are over by then, and cost the servers no second session. */
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private static final int SESSION_MILLIS = 4_000;

  /** Hears of a loss, on a thread of the detector's. */
  public interface Listener {
    /** May use the session that found the loss. It stays open until {@code done} has run. */
    void dataLost(ZooKeeper session, Runnable done);
  }

  private record Search(String markerPath, String store, Listener listener) {}

  private final CuratorClient client;
  private final ZKClientConfig config;
  private final Supplier<Optional<String>> digest;
  private final ServerProbe probe;
  private final boolean canProbe;
  private @Nullable Thread thread;

  /** An interrupt is not enough, since the ZooKeeper client swallows one while it closes. */
  private volatile boolean stopped;

  DataLossDetector(
      CuratorClient client,
      ZKClientConfig config,
      Optional<Tls> tls,
      Supplier<Optional<String>> digest) {
    this.client = client;
    this.config = config;
    this.digest = digest;
    this.probe = new ServerProbe(tls);
    // A borrowed client's TLS settings are only of use to another ZooKeeper client.
    this.canProbe = tls.isPresent() || !config.getBoolean(ZKClientConfig.SECURE_CLIENT);
  }

  /**
   * Looks until it is stopped, or finds a server without this store's marker. One answer is enough,
   * since only a server in a quorum opens a session.
   */
  public void start(ThreadFactory threads, String markerPath, String store, Listener listener) {
    thread =
        threads.newThread(
            () -> {
              try {
                lookOnEachServer(new Search(markerPath, store, listener));
              } catch (InterruptedException e) {
                LOG.debug("Stopped looking for the marker");
              }
            });
    thread.start();
  }

  /** Stops looking, without waiting. */
  public void stop() {
    stopped = true;
    if (thread != null) {
      thread.interrupt();
    }
    probe.close();
  }

  private void lookOnEachServer(Search search) throws InterruptedException {
    while (!stopped) {
      Thread.sleep((client.isLoopback() ? LOOPBACK_INTERVAL : INTERVAL).toMillis());
      for (Address server : client.servers()) {
        try {
          for (InetAddress ip : InetAddress.getAllByName(server.host())) {
            InetSocketAddress address = Dialer.named(server, ip);
            if (!stopped && isUp(address)) {
              look(address, search);
            }
          }
        } catch (IOException e) {
          LOG.debug("Could not read the marker at {}", server, e);
        }
      }
    }
  }

  /** Asks quietly, since a ZooKeeper client logs a stack trace for each try that fails. */
  private boolean isUp(InetSocketAddress address) {
    try {
      if (canProbe) {
        probe.requireServing(address);
      } else {
        probe.requireListening(address);
      }
      return true;
    } catch (IOException down) {
      return false;
    }
  }

  /** If the marker is there, this returns only once that server goes down again. */
  private void look(InetSocketAddress address, Search search)
      throws IOException, InterruptedException {
    CountDownLatch over = new CountDownLatch(1);
    Watcher watcher =
        event -> {
          if (event.getState() == KeeperState.Disconnected
              || event.getState() == KeeperState.Expired) {
            over.countDown();
          }
        };
    ZooKeeper session =
        new ZooKeeper(
            client.connectString(), SESSION_MILLIS, watcher, false, new OneHost(address), config);
    DataCallback judge =
        (code, path, context, data, stat) -> {
          boolean found = code == Code.OK.intValue();
          if (found ? isOfAnotherStore(data, stat, search) : code == Code.NONODE.intValue()) {
            stopped = true;
            search.listener().dataLost(session, over::countDown);
          } else if (stopped || !found) {
            over.countDown();
          }
        };
    try {
      new DigestLogin(digest).update(session);
      // The configuration may give a blocking call less time than it takes to connect.
      session.getData(search.markerPath(), false, judge, null);
      over.await();
    } finally {
      session.close();
    }
  }

  private static boolean isOfAnotherStore(byte @Nullable [] data, Stat stat, Search search) {
    return data != null
        && Marker.parse(data, stat).filter(it -> !it.store().equals(search.store())).isPresent();
  }

  private record OneHost(InetSocketAddress address) implements HostProvider {
    @Override
    public int size() {
      return 1;
    }

    @Override
    public InetSocketAddress next(long spinDelay) {
      return address;
    }

    @Override
    public void onConnected() {}

    @Override
    public boolean updateServerList(Collection<InetSocketAddress> all, InetSocketAddress current) {
      return false;
    }
  }
}
