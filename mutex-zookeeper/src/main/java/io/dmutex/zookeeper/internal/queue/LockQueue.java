package io.dmutex.zookeeper.internal.queue;

import io.dmutex.spi.Attempt.Ending;
import io.dmutex.spi.LockListener;
import io.dmutex.zookeeper.internal.format.NodeData;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.minhold.MinHoldView;
import io.dmutex.zookeeper.internal.queue.Entry.Position;
import io.dmutex.zookeeper.internal.queue.Entry.State;
import io.dmutex.zookeeper.internal.queue.Entry.Watch;
import io.dmutex.zookeeper.internal.queue.ParentNodes.ParentNode;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Session;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This client's attempts on one lock, each an {@link Entry}. {@link NodeCreator} gives it a node,
 * {@link PositionFinder} finds out who is ahead, and {@link Granter} decides when it holds. This
 * class removes entries, and brings them the session's events.
 */
final class LockQueue {
  private static final Logger LOG = LoggerFactory.getLogger(LockQueue.class);

  final LockQueues queues;
  final Session session;
  final String path;
  final ParentNode parent;
  final Entries entries = new Entries();
  final PredecessorWatcher predecessors;
  final MinHoldView minHolds;
  final PositionFinder positions;
  final Granter granter;
  final OwnNodeWatcher ownNodes;
  private final NodeCreator creator;

  LockQueue(LockQueues queues, String path, ParentNode parent) {
    this.queues = queues;
    this.session = queues.session();
    this.path = path;
    this.parent = parent;
    this.minHolds =
        new MinHoldView(session, queues.layout(), path, this::advance, this::refuseFirstWaiter);
    this.predecessors =
        new PredecessorWatcher(path, this::nodeGone, this::advance, this::refuseFirstWaiter);
    // Last, since they read the fields above.
    this.creator = new NodeCreator(this);
    this.positions = new PositionFinder(this);
    this.granter = new Granter(this);
    this.ownNodes = new OwnNodeWatcher(this);
  }

  void add(Entry entry) {
    entry.queue = this;
    entries.joining.add(entry);
    creator.join(entry);
  }

  /** Withdraws or releases. A node that is on its way is deleted when it arrives. */
  void end(Entry entry) {
    if (entry.state == State.UNSENT) {
      finish(entry);
    } else if (entry.state != State.CREATING) {
      Entry heir = entries.heirOf(entry);
      leave(entry);
      advance();
      if (heir != null && heir.state == State.HOLDING) {
        entry.listener.passedOn();
      }
    }
  }

  // ---- Leaving: LEAVING, DONE ----

  void leave(Entry entry) {
    entries.stopWaiting(entry);
    entry.state = State.LEAVING;
    Pipeline pipeline = session.pipeline();
    if (pipeline != null) {
      delete(entry, pipeline);
    }
  }

  private void delete(Entry entry, Pipeline pipeline) {
    if (entry.deleteInFlight) {
      return;
    }
    entry.deleteInFlight = true;
    parent.childLeaves();
    String nodePath = pathOf(entry.node());
    pipeline.deleteSoon(
        nodePath,
        reply -> {
          entry.deleteInFlight = false;
          if (reply.ok() || reply.missing()) {
            finish(entry, reply.ok() ? Ending.ENDED : entry.endingWithoutNode());
            advance();
          } else if (!entry.releaseWasDelayed) {
            entry.releaseWasDelayed = true; // Each heartbeat tries again.
            LOG.warn("{}; trying on", reply.refusal("delete " + nodePath).getMessage());
          }
        });
  }

  void revoked(Entry entry) {
    entry.wasRevoked = true;
    // A holder's node stays until the engine has told its listeners and ends it.
    if (entry.state == State.WAITING) {
      leave(entry);
    }
    entry.listener.lost(LockListener.BROKEN);
  }

  void refuse(Entry entry, Throwable why) {
    refuseAll(List.of(entry), why);
    advance();
  }

  private void refuseFirstWaiter(Throwable why) {
    Entry first = entries.firstWaiter();
    if (first != null) {
      refuse(first, why);
    }
  }

  void refuseAll(Collection<Entry> waiters, Throwable why) {
    for (Entry waiter : List.copyOf(waiters)) {
      leave(waiter);
      waiter.listener.refused(why);
    }
  }

  void refuseWithoutNode(Entry entry, Throwable why) {
    finish(entry);
    entry.listener.refused(why);
  }

  void nodeDeleted(Entry entry) {
    lose(entry, "its node was deleted from outside");
  }

  private void lose(Entry entry, String reason) {
    boolean wanted = entry.state != State.LEAVING && !entry.endCalled.isDone();
    finish(entry);
    if (wanted) {
      entry.listener.lost(reason);
    }
  }

  void finish(Entry entry) {
    finish(entry, entry.endingWithoutNode());
  }

  /** Forgets an entry that has no node, or none any more. */
  private void finish(Entry entry, Ending ending) {
    if (entry.state == State.DONE) {
      return;
    }
    entry.state = State.DONE;
    entry.queue = null;
    entries.remove(entry);
    if (entry.node != null) {
      nodeGone(entry.node);
    }
    queues.limits().release(path, entry.request);
    if (entries.queued.isEmpty() && entries.joining.isEmpty()) {
      granter.stopLookingAhead();
      queues.remove(path, parent);
    }
    if (entry.endCalled.isDone()) {
      entry.completeEnding(ending);
    }
  }

  private void nodeGone(NodeName node) {
    if (node.hasMinHold()) {
      minHolds.mayHaveGrown();
    }
  }

  // ---- Events of the session and the marker ----

  void watchEnded(NodeName node, boolean deleted) {
    Entry own = entries.queued.get(node);
    Pipeline pipeline = session.pipeline();
    if (own == null) {
      predecessors.watchEnded(node, deleted);
    } else if (!deleted) {
      own.watch = Watch.NONE;
      if (pipeline != null && own.state != State.LEAVING) {
        ownNodes.watch(own, pipeline);
      }
    } else if (!own.deleteInFlight) {
      nodeDeleted(own);
    }
    advance();
  }

  void minHoldsChanged() {
    minHolds.watchEnded();
    advance();
  }

  void heartbeat(Pipeline pipeline) {
    creator.trySequenceReset(pipeline);
    for (Entry entry : entries.queued.values()) {
      if (entry.state == State.LEAVING) {
        delete(entry, pipeline);
      } else if (entry.state == State.HOLDING) {
        // The timestamp and the watch are put off until now, so that a short hold needs neither.
        if (entry.needsTimestamp) {
          entry.needsTimestamp = false;
          pipeline.writeUnchanged(pathOf(entry.node()), NodeData.of(entry.request.holder()));
        }
        ownNodes.watch(entry, pipeline);
      }
    }
  }

  void confirmed() {
    for (Entry entry : entries.queued.values()) {
      if (entry.state == State.HOLDING || (entry.state == State.WAITING && entry.hasWaited)) {
        entry.listener.confirmed(session.validUntil());
      }
    }
    advance();
  }

  void suspended(Throwable problem) {
    entries.all().forEach(entry -> entry.listener.unreachable(problem));
  }

  /** Starts again on a new connection, given the session's nodes here by attempt id. */
  void resumed(Pipeline pipeline, Map<String, NodeName> nodes) {
    forgetConnection();
    for (Entry entry : entries.all()) {
      entry.watch = Watch.NONE;
      entry.position = Position.UNKNOWN;
      entry.releaseWasDelayed |= entry.state == State.LEAVING;
      entry.deleteInFlight = false;
      entry.recordInFlight = false;
      if (entry.node != null && !nodes.containsKey(entry.request.id())) {
        nodeDeleted(entry);
      }
    }
    entries.waiting.values().forEach(entry -> ownNodes.prepareForPass(entry, pipeline));
    for (Entry entry : List.copyOf(entries.joining)) {
      creator.recoverCreate(entry, nodes.get(entry.request.id()), pipeline);
    }
    advance();
  }

  /** Gives up every node of a session that is over. UNSENT entries wait for the next session. */
  void sessionEnded(String reason) {
    forgetConnection();
    parent.mayBeMissing();
    for (Entry entry : entries.all()) {
      entry.releaseWasDelayed |= entry.state == State.LEAVING;
      if (entry.state != State.UNSENT) {
        lose(entry, reason);
      }
    }
  }

  /** Tells the holders that they have lost the lock. A node stays until the engine ends it. */
  void loseHolds(String reason) {
    entries.holders().forEach(entry -> entry.listener.lost(reason));
  }

  /** Returns a future for when the engine has ended every attempt that holds now. */
  CompletableFuture<Void> whenHoldsEnd() {
    return CompletableFuture.allOf(
        entries.holders().stream()
            .map(entry -> entry.endCalled)
            .toArray(CompletableFuture<?>[]::new));
  }

  void markerChanged(Pipeline pipeline) {
    // A break touches the marker, to reach a holder that does not watch its own node yet.
    ownNodes.watchRevocable(pipeline);
    creator.createUnsent(pipeline);
    advance();
  }

  void markerRefused(Throwable why) {
    entries.unsent().forEach(entry -> refuseWithoutNode(entry, why));
    refuseAll(entries.waiting.values(), why);
  }

  private void forgetConnection() {
    predecessors.reset();
    minHolds.reset();
    positions.reset();
  }

  void advance() {
    granter.advance();
  }

  String pathOf(NodeName node) {
    return path + "/" + node;
  }
}
