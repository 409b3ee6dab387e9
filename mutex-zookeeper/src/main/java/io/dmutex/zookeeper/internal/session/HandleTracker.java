package io.dmutex.zookeeper.internal.session;

import io.dmutex.zookeeper.internal.connection.CuratorClient;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.apache.curator.CuratorZookeeperClient;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.CuratorEventType;
import org.apache.curator.framework.api.CuratorListener;
import org.apache.curator.framework.imps.CuratorFrameworkState;
import org.apache.curator.framework.state.ConnectionStateListener;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports a Curator client's current handle whenever it, or its state, may have changed. */
final class HandleTracker {
  private static final Logger LOG = LoggerFactory.getLogger(HandleTracker.class);

  interface Observer {
    /**
     * Takes a report.
     *
     * @param handle null while the client is not running
     * @param connected Curator's view; the handle calls itself connected until it dials again
     */
    void sees(@Nullable ZooKeeper handle, boolean connected);
  }

  private final CuratorClient client;
  private final Executor poller;
  private final Observer observer;
  private final ConnectionStateListener onState = (source, state) -> poll();
  private final CuratorListener onClosing;
  private volatile boolean stopped;

  /**
   * Polls on one thread, since asking Curator may block, and reports must keep their order.
   *
   * @param beforeClose runs on the thread that closes the client, which then ends the session
   */
  HandleTracker(CuratorClient client, Executor poller, Observer observer, Runnable beforeClose) {
    this.client = client;
    this.poller = poller;
    this.observer = observer;
    this.onClosing =
        (source, event) -> {
          if (event.getType() == CuratorEventType.CLOSING) {
            beforeClose.run();
          }
        };
  }

  void start() {
    whenBuilt(
        curator -> {
          curator.getConnectionStateListenable().addListener(onState);
          client.events().addListener(onClosing);
        });
  }

  void stop() {
    stopped = true;
    whenBuilt(
        curator -> {
          curator.getConnectionStateListenable().removeListener(onState);
          client.events().removeListener(onClosing);
        });
  }

  /** Turns false before the client says that it is closing. */
  boolean isRunning() {
    CuratorFramework curator = client.curator().getNow(null);
    return curator != null && curator.getState() == CuratorFrameworkState.STARTED;
  }

  void poll() {
    try {
      poller.execute(this::report);
    } catch (RejectedExecutionException closed) {
      // After close, nodes left in a borrowed session are removed on that client's own threads.
      report();
    }
  }

  private void whenBuilt(Consumer<CuratorFramework> action) {
    var unused = client.curator().thenAccept(action);
  }

  private void report() {
    if (stopped) {
      return;
    }
    try {
      if (isRunning()) {
        CuratorZookeeperClient running = client.curator().join().getZookeeperClient();
        observer.sees(running.getZooKeeper(), running.isConnected());
      } else {
        observer.sees(null, false);
      }
    } catch (Exception e) {
      LOG.debug("Curator has no ZooKeeper handle for now", e);
    }
  }
}
