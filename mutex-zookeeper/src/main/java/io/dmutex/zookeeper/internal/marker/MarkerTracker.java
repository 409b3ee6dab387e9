package io.dmutex.zookeeper.internal.marker;

import static java.util.Objects.requireNonNull;

import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.config.ClientSettings;
import io.dmutex.spi.RestartWaitException;
import io.dmutex.zookeeper.internal.connection.CuratorClient;
import io.dmutex.zookeeper.internal.connection.DataLossDetector;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.Marker;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Pipeline.Content;
import io.dmutex.zookeeper.internal.session.Reply;
import io.dmutex.zookeeper.internal.session.Session;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.function.LongConsumer;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.imps.CuratorFrameworkState;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the marker up to date, and says when this client may queue and grant.
 *
 * <pre>
 * IDLE      nothing is under way: no connection, a refusal, or a write that no attempt needs yet
 * UPDATING  the marker is being read, or written and then read again
 * WAITING   it is current, and the restart wait is not over
 * OPEN      it is current, and the wait is over
 * </pre>
 *
 * <p>Invariant: a current marker is watched, and holds this client's floor, its lease and any loss
 * that it has seen. A server sends a watch's event before any reply that shows a later state. So in
 * OPEN this client knows of every change to the marker that came before a release it has heard of.
 */
public final class MarkerTracker {
  private static final Logger LOG = LoggerFactory.getLogger(MarkerTracker.class);

  /** An empty root can be swept just as the marker is created, but not this often in a row. */
  private static final int MAX_MISSES = 4;

  /** Hears of the marker. */
  public interface Listener {
    /** The marker has been written, or {@link #isOpen} or {@link #restartWait} has changed. */
    void markerChanged();

    /** The marker cannot be read or written, so nothing can be granted. */
    void markerRefused(Throwable why);
  }

  private enum State {
    IDLE,
    UPDATING,
    WAITING,
    OPEN
  }

  private final CuratorClient client;
  private final Layout layout;
  private final Session session;
  private final ThreadFactory threads;
  private final MarkerNode node;
  private final StoreHistory history;

  private @Nullable Listener listener;
  private State state = State.IDLE;
  private @Nullable Marker marker;
  private @Nullable RestartWaitException restartWait;
  private @Nullable Future<?> endOfWait;
  private @Nullable DataLossDetector detector;
  private boolean hasSession;
  private boolean closed;

  /** An attempt has been made. A client that only inspects needs no right to write. */
  private boolean wanted;

  /** A write was tried since the last marker that was current, so its time is a recent one. */
  private boolean hasWritten;

  /** Writes in a row that found a node missing, and the revision that the last was to replace. */
  private int misses;

  private String missedRevision = "";
  private @Nullable Throwable createFailure;

  /** Creates a tracker that does nothing until the session is connected. */
  public MarkerTracker(
      CuratorClient client,
      Layout layout,
      Session session,
      ThreadFactory threads,
      ClientSettings settings) {
    this.client = client;
    this.layout = layout;
    this.session = session;
    this.threads = threads;
    this.node = new MarkerNode(client, layout);
    this.history = new StoreHistory(settings.tokenFloor(), settings.restartWait());
  }

  /** Sets the one listener, before the session starts. */
  public void listen(Listener listener) {
    this.listener = listener;
  }

  /** Tells whether a node may be created, or a lock granted. */
  public boolean isOpen() {
    return state == State.OPEN;
  }

  /** Returns the restart wait, if that is why it is not open. */
  public @Nullable RestartWaitException restartWait() {
    return state == State.WAITING ? restartWait : null;
  }

  /** Returns the token for a grant. Only while it is open. */
  public long tokenOf(long czxid) {
    history.sawZxid(czxid);
    return requireNonNull(marker).tokenOf(czxid);
  }

  /** Has the marker brought up to date for an attempt, unless that is under way or done. */
  public void want() {
    wanted = true;
    if (state == State.IDLE) {
      read();
    }
  }

  /** Starts again on a new connection. */
  public void resumed() {
    stopDetector();
    if (!hasSession) {
      hasSession = true;
      history.sessionBegan(session.scheduler().now());
    }
    history.sawLease(session.timing().lease());
    read();
  }

  /** Notes that there is no connection, which may be because the servers have lost their data. */
  public void suspended() {
    state = State.IDLE;
    ZooKeeper handle = session.handle();
    String store = history.store();
    CuratorFramework curator = client.curator().getNow(null);
    if (curator != null && curator.getState() == CuratorFrameworkState.STOPPED) {
      stopDetector();
    } else if (detector == null && handle != null && store != null && !closed) {
      startDetector(handle, store);
    }
  }

  /** Notes that the session is over. The detector goes on, since the outage may. */
  public void sessionEnded() {
    hasSession = false;
    history.sessionEnded();
  }

  /** Notes that the watch on the marker is used up. */
  public void watchEnded() {
    // An update ends with a read whose reply comes after this event, and which watches again.
    if (state != State.UPDATING) {
      read();
    }
    listener().markerChanged();
  }

  /** Stops following the marker. */
  public void close() {
    closed = true;
    state = State.IDLE;
    stopDetector();
    Pipeline pipeline = session.pipeline();
    if (pipeline != null && client.isShared()) {
      pipeline.unwatch(node.path());
    }
  }

  private Listener listener() {
    return requireNonNull(listener);
  }

  private void startDetector(ZooKeeper disconnected, String store) {
    DataLossDetector started = client.newDataLossDetector(disconnected);
    detector = started;
    started.start(
        threads,
        node.path(),
        store,
        (second, done) ->
            session
                .scheduler()
                .execute(
                    () -> {
                      // One that was stopped meanwhile closes its session by itself.
                      if (started.equals(detector)) {
                        reportLoss(disconnected, second, done);
                      }
                    }));
  }

  private void reportLoss(ZooKeeper forgotten, ZooKeeper second, Runnable done) {
    session.abandon(forgotten, "ZooKeeper has lost its data");
    history.sawNoMarker();
    new LossReport(client, layout, history.firstMarker(Marker.NOW), second, done).write();
  }

  private void stopDetector() {
    if (detector != null) {
      detector.stop();
      detector = null;
    }
  }

  private void read() {
    Pipeline pipeline = session.pipeline();
    if (pipeline == null || closed) {
      state = State.IDLE;
    } else {
      state = State.UPDATING;
      pipeline.watch(node.path(), reply -> readAnswered(reply, pipeline));
    }
  }

  private void readAnswered(Reply<Content> reply, Pipeline pipeline) {
    if (closed) {
      return;
    }
    if (reply.missing()) {
      history.sawNoMarker();
      create(pipeline);
    } else if (!reply.ok()) {
      refuse(reply.refusal("read " + node.path()));
    } else {
      Content content = reply.value();
      history.sawZxid(content.stat().getCzxid());
      Marker.parse(content.data(), content.stat())
          .ifPresentOrElse(
              stored -> update(stored, content.stat().getCtime(), pipeline),
              () ->
                  refuse(
                      new MutexUnavailableException(
                          node.path()
                              + " is not in the format dmutex/1, the only one that this client"
                              + " knows: a later version or other software wrote it")));
    }
  }

  private boolean mayWrite() {
    return wanted || history.hasLossToReport();
  }

  private void create(Pipeline pipeline) {
    LongConsumer write =
        since ->
            node.create(
                history.firstMarker(since),
                pipeline,
                why -> createFailure = why,
                reply -> writeAnswered(reply, ""));
    if (history.hasLossToReport()) {
      write.accept(Marker.NOW);
    } else if (wanted) {
      DataAge.find(layout, pipeline, write);
    } else {
      state = State.IDLE;
    }
  }

  private void update(Marker stored, long createdMillis, Pipeline pipeline) {
    history.saw(stored, createdMillis, session.scheduler().now());
    Marker merged = history.mergeInto(stored);
    // A client cannot read the server's clock, but a write's result shows it. Without one, each
    // new process would count the wait from its own start.
    boolean needsTime = !hasWritten && !isTimed(stored) && !waitLeft(stored).isZero();
    if (merged.equals(stored) && !needsTime) {
      accept(stored);
    } else if (!mayWrite()) {
      state = State.IDLE;
    } else {
      if (stored.revision().equals(missedRevision)) {
        node.repair(stored, pipeline);
      } else {
        misses = 0;
      }
      node.replace(merged, pipeline, reply -> writeAnswered(reply, stored.revision()));
    }
  }

  /** The wait of a store that was current before has been counted since then. */
  private boolean isTimed(Marker stored) {
    Marker last = marker;
    return last != null && last.store().equals(stored.store());
  }

  private void writeAnswered(Reply<Void> reply, String replacedRevision) {
    hasWritten = true;
    missedRevision = reply.missing() ? replacedRevision : "";
    if (reply.ok()
        || reply.code() == Code.NODEEXISTS
        || (reply.missing() && ++misses < MAX_MISSES)) {
      createFailure = null;
      read();
    } else {
      refuse(
          reply.missing() && createFailure != null
              ? createFailure
              : reply.refusal("create " + node.path()));
    }
  }

  private void accept(Marker current) {
    Marker last = marker;
    if (current.afterLoss() && last != null && !(isTimed(current) && last.afterLoss())) {
      LOG.warn(
          "ZooKeeper has lost the data in {}; tokens go on above {}",
          layout.root(),
          current.floor());
    }
    marker = current;
    hasWritten = false;
    misses = 0;
    openOrWait();
  }

  private void openOrWait() {
    Marker current = requireNonNull(marker);
    Duration left = waitLeft(current);
    state = left.isZero() ? State.OPEN : State.WAITING;
    if (endOfWait != null) {
      endOfWait.cancel(false);
    }
    if (state == State.WAITING) {
      String reason = current.afterLoss() ? "it has lost its data" : "its data is new";
      restartWait = new RestartWaitException(reason, left);
      endOfWait = session.scheduler().after(left.toNanos(), this::waitEnded);
    }
    listener().markerChanged();
  }

  private void waitEnded() {
    if (state == State.WAITING) {
      openOrWait();
    }
  }

  private Duration waitLeft(Marker current) {
    return history.waitLeft(current, client.isLoopback(), session.scheduler().now());
  }

  private void refuse(Throwable why) {
    state = State.IDLE;
    hasWritten = false;
    misses = 0;
    createFailure = null;
    listener().markerRefused(why);
  }
}
