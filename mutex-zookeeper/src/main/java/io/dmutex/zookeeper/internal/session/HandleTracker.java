package io.dmutex.zookeeper.internal.session;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.apache.curator.CuratorZookeeperClient;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.CuratorEventType;
import org.apache.curator.framework.api.CuratorListener;
import org.apache.curator.framework.imps.CuratorFrameworkState;
import org.apache.curator.framework.listen.Listenable;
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

  private final CuratorFramework curator;
  private final Executor poller;
  private final Observer observer;
  private final ConnectionStateListener onState = (client, state) -> poll();
  private final CuratorListener onClosing;
  private volatile boolean stopped;

  /** Polls on one thread, since asking Curator may block, and reports must keep their order. */
  HandleTracker(CuratorFramework curator, Executor poller, Observer observer) {
    this.curator = curator;
    this.poller = poller;
    this.observer = observer;
    // Curator says this before it ends the session, so holders are told first.
    this.onClosing =
        (client, event) -> {
          if (event.getType() == CuratorEventType.CLOSING) {
            observer.sees(null, false);
          }
        };
  }

  void start() {
    curator.getConnectionStateListenable().addListener(onState);
    Listenable<CuratorListener> events = events();
    if (events != null) {
      events.addListener(onClosing);
    }
  }

  void stop() {
    stopped = true;
    curator.getConnectionStateListenable().removeListener(onState);
    Listenable<CuratorListener> events = events();
    if (events != null) {
      events.removeListener(onClosing);
    }
  }

  void poll() {
    try {
      poller.execute(this::report);
    } catch (RejectedExecutionException closed) {
      // After close, nodes left in a borrowed session are removed on that client's own threads.
      report();
    }
  }

  private void report() {
    if (stopped) {
      return;
    }
    try {
      boolean running = curator.getState() == CuratorFrameworkState.STARTED;
      CuratorZookeeperClient client = curator.getZookeeperClient();
      observer.sees(running ? client.getZooKeeper() : null, client.isConnected());
    } catch (Exception e) {
      LOG.debug("Curator has no ZooKeeper handle for now", e);
    }
  }

  private @Nullable Listenable<CuratorListener> events() {
    try {
      return curator.getCuratorListenable();
    } catch (UnsupportedOperationException aViewFromUsingNamespace) {
      return null;
    }
  }
}
