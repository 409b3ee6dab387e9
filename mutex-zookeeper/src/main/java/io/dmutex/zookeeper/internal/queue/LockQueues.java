package io.dmutex.zookeeper.internal.queue;

import io.dmutex.spi.Attempt;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import io.dmutex.zookeeper.internal.connection.CuratorClient;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.marker.MarkerTracker;
import io.dmutex.zookeeper.internal.minhold.OwnMinHolds;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Every lock that this client holds or wants. It routes the session's events to their queues. */
public final class LockQueues implements Session.Listener, MarkerTracker.Listener {
  private final CuratorClient client;
  private final Layout layout;
  private final Session session;
  private final MarkerTracker marker;
  private final ParentNodes parents;
  private final SizeLimits limits;
  private final OwnMinHolds minHolds;
  private final Map<String, LockQueue> queues = new HashMap<>();
  private Runnable onIdle = () -> {};

  /** Creates a client's empty set of locks. */
  public LockQueues(CuratorClient client, Layout layout, Session session, MarkerTracker marker) {
    this.client = client;
    this.layout = layout;
    this.session = session;
    this.marker = marker;
    this.parents = new ParentNodes(client, session.scheduler());
    this.limits = new SizeLimits(client);
    this.minHolds = new OwnMinHolds(client, layout, session);
  }

  /** Queues an attempt. For any thread. */
  public Attempt request(LockRequest request, LockListener listener) {
    Entry entry = new Entry(request, listener);
    String path = layout.pathOf(request.name());
    session
        .scheduler()
        .execute(
            () -> {
              if (limits.reserve(path, request)) {
                queueAt(path).add(entry);
              } else {
                listener.refused(SizeLimits.sessionFull());
              }
            });
    return new Attempt() {
      @Override
      public CompletableFuture<Ending> end() {
        session.scheduler().execute(() -> entry.end(/* keepMinHold= */ false));
        return entry.ending();
      }

      @Override
      public CompletableFuture<Ending> endKeepingMinHold() {
        session.scheduler().execute(() -> entry.end(/* keepMinHold= */ true));
        return entry.ending();
      }
    };
  }

  /**
   * Removes the idle nodes that this client created.
   *
   * @param cleanedUp runs when that is done, or at once if there is no connection
   * @param idle runs when the last attempt's node is gone, which an outage can put off
   */
  public void close(Runnable cleanedUp, Runnable idle) {
    onIdle = idle;
    marker.close();
    Pipeline pipeline = session.pipeline();
    if (pipeline == null) {
      cleanedUp.run();
    } else {
      parents.removeAllIdle(pipeline);
      minHolds.afterSweep(pipeline, () -> pipeline.sync(cleanedUp));
    }
    if (queues.isEmpty()) {
      idle.run();
    }
  }

  @Override
  public boolean isBusy() {
    return !queues.isEmpty();
  }

  @Override
  public void resumed(Pipeline pipeline, List<String> ephemerals) {
    marker.resumed();
    minHolds.resumed(pipeline);
    // The server's paths begin with the chroot.
    Map<String, Map<String, NodeName>> nodesByLock = new HashMap<>();
    for (String path : ephemerals) {
      NodeName node = new NodeName(Layout.lastPartOf(path));
      nodesByLock
          .computeIfAbsent(Layout.lastPartOf(Layout.parentOf(path)), unused -> new HashMap<>())
          .put(node.attemptId(), node);
    }
    new HashMap<>(queues)
        .forEach(
            (path, queue) ->
                queue.resumed(
                    pipeline, nodesByLock.getOrDefault(Layout.lastPartOf(path), Map.of())));
  }

  @Override
  public void suspended() {
    marker.suspended();
    Throwable problem = session.problem();
    eachQueue(queue -> queue.suspended(problem));
  }

  @Override
  public void ended(String reason) {
    marker.sessionEnded();
    eachQueue(queue -> queue.sessionEnded(reason));
  }

  @Override
  public CompletableFuture<?> whenHoldsEnd() {
    return CompletableFuture.allOf(
        queues.values().stream().map(LockQueue::whenHoldsEnd).toArray(CompletableFuture<?>[]::new));
  }

  @Override
  public void leaseShortened() {
    eachQueue(queue -> queue.loseHolds("the server that it reconnected to shortened its lease"));
  }

  @Override
  public void heartbeat(Pipeline pipeline) {
    parents.heartbeat(pipeline);
    eachQueue(queue -> queue.heartbeat(pipeline));
  }

  @Override
  public void confirmed() {
    eachQueue(LockQueue::confirmed);
  }

  @Override
  public void watchEnded(String path, boolean deleted) {
    LockQueue queue = queues.get(Layout.parentOf(path));
    if (path.equals(layout.markerPath())) {
      marker.watchEnded();
    } else if (queue != null) {
      queue.watchEnded(new NodeName(Layout.lastPartOf(path)), deleted);
    } else if (Layout.parentOf(path).equals(layout.root())) {
      Layout.nameOfMinHolds(Layout.lastPartOf(path))
          .map(name -> queues.get(layout.pathOf(name)))
          .ifPresent(LockQueue::minHoldsChanged);
    }
  }

  @Override
  public void markerChanged() {
    Pipeline pipeline = session.pipeline();
    if (pipeline != null) {
      eachQueue(queue -> queue.markerChanged(pipeline));
    }
  }

  @Override
  public void markerRefused(Throwable why) {
    eachQueue(queue -> queue.markerRefused(why));
  }

  /**
   * Tells whether an attempt may get its node or its grant now. If not, {@link #markerChanged} or
   * {@link #markerRefused} will follow, and the attempt hears of any restart wait.
   */
  boolean isMarkerOpenFor(LockListener attempt) {
    marker.want();
    Throwable wait = marker.restartWait();
    if (wait != null) {
      attempt.unreachable(wait);
    }
    return marker.isOpen();
  }

  MarkerTracker marker() {
    return marker;
  }

  CuratorClient client() {
    return client;
  }

  Session session() {
    return session;
  }

  Layout layout() {
    return layout;
  }

  OwnMinHolds minHolds() {
    return minHolds;
  }

  SizeLimits limits() {
    return limits;
  }

  /** Forgets a queue that has no entries left. */
  void remove(String path, ParentNodes.ParentNode parent) {
    queues.remove(path);
    parents.giveBack(parent, session.pipeline());
    if (queues.isEmpty()) {
      onIdle.run();
    }
  }

  private LockQueue queueAt(String path) {
    return queues.computeIfAbsent(path, unused -> new LockQueue(this, path, parents.take(path)));
  }

  private void eachQueue(Consumer<LockQueue> action) {
    List.copyOf(queues.values()).forEach(action);
  }
}
