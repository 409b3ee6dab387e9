package io.dmutex.zookeeper.internal.queue;

import static java.util.Objects.requireNonNull;

import io.dmutex.spi.Attempt.Ending;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.NodeData;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.queue.ParentNodes.ParentNode;
import io.dmutex.zookeeper.internal.queue.QueueRule.Decision;
import io.dmutex.zookeeper.internal.queue.QueueRule.Verdict;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Pipeline.Content;
import io.dmutex.zookeeper.internal.session.Pipeline.Created;
import io.dmutex.zookeeper.internal.session.Reply;
import io.dmutex.zookeeper.internal.session.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This client's attempts on one lock. Each is an {@link Entry}, which only this class changes.
 *
 * <pre>
 * State     Its node                     Next
 * UNSENT    none, and none on its way    CREATING, once connected and the marker is open
 * CREATING  may or may not exist         WAITING if it does, UNSENT if it does not
 * WAITING   exists                       HOLDING when granted; LEAVING if ended, busy or refused
 * HOLDING   exists, and is the first     LEAVING when the engine ends the attempt
 * LEAVING   is being deleted             DONE when it is gone
 * DONE      none                         Any state leads here if the node or the session is lost.
 * </pre>
 *
 * <p>Invariant: an entry has at most one node. It becomes HOLDING only when
 *
 * <ol>
 *   <li>a listing on this connection has shown its node, and so every node ahead of it;
 *   <li>{@link QueueRule} allows it, given those of them that are not known to be gone;
 *   <li>its own node is known to exist still, from that very listing or from a watch; and
 *   <li>the session is valid for long enough, and the marker is open.
 * </ol>
 *
 * <p>Only the first waiter looks ahead, so the others cost the server nothing but their nodes.
 */
final class LockQueue {
  private static final Logger LOG = LoggerFactory.getLogger(LockQueue.class);

  /** The server can sweep an empty parent just as it is used, but not this often in a row. */
  private static final int MAX_MISSING_PARENTS = 4;

  private enum State {
    UNSENT,
    CREATING,
    WAITING,
    HOLDING,
    LEAVING,
    DONE
  }

  /** What is known of an entry's position in the queue. */
  private enum Position {
    UNKNOWN,
    /** The count of children that was sent along with its create is still to come. */
    COUNTING,
    /** A listing has shown its node, and so every node ahead of it. */
    LISTED
  }

  private enum Watch {
    NONE,
    ASKED,
    SET
  }

  /** One attempt, and what is known of its node. */
  static final class Entry {
    private final LockRequest request;
    private final LockListener listener;
    private final CompletableFuture<Void> endCalled = new CompletableFuture<>();
    private final CompletableFuture<Ending> ending = new CompletableFuture<>();

    private State state = State.UNSENT;
    private Position position = Position.UNKNOWN;

    /** The watch on its own node, without which it would notice no revocation or deletion. */
    private Watch watch = Watch.NONE;

    /** Null until it is added, and again when it is DONE. */
    private @Nullable LockQueue queue;

    private @Nullable NodeName node;

    /** The transaction that created its node, from which the fencing token comes. */
    private long czxid;

    private int missingParents;

    /** It has been told that another node is ahead, so a wait that ends means "busy". */
    private boolean hasWaited;

    /** It waited, so its node must be written once for its time to show when the hold began. */
    private boolean needsTimestamp;

    private boolean wasGranted;
    private boolean deleteInFlight;

    /** Its node may since have gone by an earlier delete, or with the session: that is no loss. */
    private boolean releaseWasDelayed;

    Entry(LockRequest request, LockListener listener) {
      this.request = request;
      this.listener = listener;
    }

    /** Completes after {@link #end}, when nothing of it is left. For any thread. */
    CompletableFuture<Ending> ending() {
      return ending;
    }

    /** Withdraws or releases. A node that is on its way is deleted when it arrives. */
    void end() {
      endCalled.complete(null);
      LockQueue current = queue;
      if (current == null) {
        ending.complete(endingWithoutNode());
      } else if (state == State.UNSENT) {
        current.finish(this);
      } else if (state != State.CREATING) {
        current.leave(this);
        current.advance();
      }
    }

    private NodeName node() {
      return requireNonNull(node);
    }

    private Ending endingWithoutNode() {
      return wasGranted && !releaseWasDelayed ? Ending.WAS_LOST : Ending.ENDED;
    }
  }

  private final LockQueues queues;
  private final Session session;
  private final String path;
  private final ParentNode parent;

  /** The entries that are UNSENT or CREATING, in the order of their requests. */
  private final Set<Entry> joining = new LinkedHashSet<>(2);

  /** The entries that are WAITING, HOLDING or LEAVING. */
  private final NavigableMap<NodeName, Entry> queued = new TreeMap<>();

  /** The entries that are WAITING. */
  private final NavigableMap<NodeName, Entry> waiting = new TreeMap<>();

  /** Null unless a listing has shown a waiter some node of another client's. */
  private @Nullable PredecessorWatcher predecessors;

  /** Set while the lock's sequence numbers are used up. No node is created until it is done. */
  private @Nullable SequenceReset sequenceReset;

  private boolean listingInFlight;

  /** A listing has shown a Curator semaphore's node, so each later one asks if that is in use. */
  private boolean hasSemaphore;

  LockQueue(LockQueues queues, String path, ParentNode parent) {
    this.queues = queues;
    this.session = queues.session();
    this.path = path;
    this.parent = parent;
  }

  // ---- Joining: UNSENT, CREATING, WAITING ----

  void add(Entry entry) {
    entry.queue = this;
    joining.add(entry);
    Pipeline pipeline = session.pipeline();
    if (pipeline == null) {
      entry.listener.unreachable(session.problem());
    } else if (sequenceReset != null) {
      sequenceReset.tryNow(pipeline);
    } else {
      create(entry, pipeline);
    }
  }

  private void createUnsent(Pipeline pipeline) {
    if (sequenceReset == null) {
      unsent().forEach(entry -> create(entry, pipeline));
    }
  }

  /** Sends the create and, in the same round trip, a count of the queue. */
  private void create(Entry entry, Pipeline pipeline) {
    if (!queues.isMarkerOpenFor(entry.listener)) {
      return;
    }
    String prefix = path + "/" + NodeName.prefixFor(entry.request.id());
    long sentAt = session.scheduler().now();
    try {
      parent.ensureExists(pipeline);
      pipeline.create(
          prefix,
          NodeData.of(entry.request.holder()),
          queues.client().aclFor(prefix),
          CreateMode.EPHEMERAL_SEQUENTIAL,
          reply -> createAnswered(entry, sentAt, reply, pipeline));
    } catch (IllegalStateException noAcl) {
      refuseWithoutNode(entry, noAcl);
      return;
    }
    entry.state = State.CREATING;
    entry.position = Position.COUNTING;
    pipeline.stat(path, count -> countAnswered(entry, count, pipeline));
  }

  private void createAnswered(Entry entry, long sentAt, Reply<Created> reply, Pipeline pipeline) {
    if (reply.ok()) {
      session.wrote(sentAt);
      NodeName node = new NodeName(Layout.lastPartOf(reply.value().path()));
      created(entry, node, reply.value().stat().getCzxid(), pipeline);
    } else if (reply.missing() && ++entry.missingParents < MAX_MISSING_PARENTS) {
      parent.mayBeMissing();
      createAgain(entry, pipeline);
    } else {
      Throwable cause = reply.missing() ? parent.createFailure() : null;
      refuseWithoutNode(entry, cause != null ? cause : reply.refusal("create a node in " + path));
    }
  }

  /** Settles a create whose reply was lost. The node is the session's with this entry's id. */
  private void recoverCreate(Entry entry, @Nullable NodeName node, Pipeline pipeline) {
    if (node == null) {
      createAgain(entry, pipeline);
      return;
    }
    pipeline.stat(
        pathOf(node),
        reply -> {
          if (reply.ok()) {
            created(entry, node, reply.value().getCzxid(), pipeline);
          } else if (reply.missing()) {
            createAgain(entry, pipeline);
          } else {
            enqueue(entry, node, 0);
            refuse(entry, reply.refusal("read " + pathOf(node)));
          }
          advance();
        });
  }

  private void createAgain(Entry entry, Pipeline pipeline) {
    entry.state = State.UNSENT;
    if (entry.endCalled.isDone()) {
      finish(entry);
    } else if (sequenceReset == null) {
      create(entry, pipeline);
    }
  }

  private void created(Entry entry, NodeName node, long czxid, Pipeline pipeline) {
    if (node.hasUsableSequence()) {
      enqueue(entry, node, czxid);
      return;
    }
    // Later nodes might sort before this one. Give it back, and have the numbers start again.
    pipeline.acl(
        pathOf(node),
        acl ->
            sequenceReset =
                new SequenceReset(
                    path, czxid, acl.ok() ? acl.value() : List.of(), new ResetListener()));
    pipeline.delete(
        pathOf(node),
        reply -> {
          if (reply.ok() || reply.missing()) {
            createAgain(entry, pipeline);
            trySequenceReset(pipeline);
          } else {
            enqueue(entry, node, czxid);
            refuse(entry, reply.refusal("delete " + pathOf(node)));
          }
        });
  }

  private void enqueue(Entry entry, NodeName node, long czxid) {
    joining.remove(entry);
    entry.node = node;
    entry.czxid = czxid;
    entry.state = State.WAITING;
    queued.put(node, entry);
    waiting.put(node, entry);
    if (entry.endCalled.isDone()) {
      leave(entry);
    }
  }

  private void trySequenceReset(Pipeline pipeline) {
    if (sequenceReset != null) {
      sequenceReset.tryNow(pipeline);
    }
  }

  private final class ResetListener implements SequenceReset.Listener {
    @Override
    public void done(Pipeline pipeline) {
      sequenceReset = null;
      parent.mayBeMissing();
      createUnsent(pipeline);
    }

    @Override
    public void draining() {
      for (Entry entry : unsent()) {
        if (entry.request.waits()) {
          entry.listener.confirmed(session.validUntil());
        } else {
          finish(entry);
          entry.listener.busy();
        }
      }
    }

    @Override
    public void refused(Throwable why) {
      unsent().forEach(entry -> refuseWithoutNode(entry, why));
    }
  }

  // ---- Finding the position ----
  // A count comes before every listing: a count of one makes the listing needless, and a listing
  // that is too long would break the connection.

  private void countAnswered(Entry entry, Reply<Stat> count, Pipeline pipeline) {
    if (count.ok()) {
      parent.seen(count.value());
    }
    if (entry.state != State.WAITING) {
      return;
    }
    entry.position = Position.UNKNOWN;
    if (!count.ok()) {
      parentUnreadable(entry, count);
      return;
    }
    int children = count.value().getNumChildren();
    if (children == 1 && count.value().getPzxid() == entry.czxid) {
      // Its create was the last change among the children, so the only child is its own.
      listed(new HashSet<>(Set.of(entry.node())));
    } else if (children > Limits.MAX_QUEUE_LENGTH) {
      refuse(entry, Limits.queueTooLong(path, children));
    } else if (!entry.equals(firstWaiter())) {
      blocked(entry);
    } else {
      if (entry.request.waits() && children > 1) {
        blocked(entry);
      }
      if (!listingInFlight) {
        list(count, pipeline);
      }
    }
  }

  private void countAndList(Pipeline pipeline) {
    if (!listingInFlight) {
      listingInFlight = true;
      pipeline.stat(path, count -> list(count, pipeline));
    }
  }

  private void list(Reply<Stat> count, Pipeline pipeline) {
    listingInFlight = false;
    Entry first = firstWaiter();
    if (first == null) {
      return;
    }
    if (!count.ok()) {
      parentUnreadable(first, count);
    } else if (count.value().getNumChildren() > Limits.MAX_LISTABLE) {
      refuse(first, Limits.queueTooLong(path, count.value().getNumChildren()));
    } else {
      listingInFlight = true;
      if (hasSemaphore) {
        pipeline.stat(path + "/" + CuratorRecipes.SEMAPHORE_LEASES, this::semaphoreAnswered);
      }
      pipeline.children(path, this::listAnswered);
    }
  }

  private void semaphoreAnswered(Reply<Stat> leases) {
    if (CuratorRecipes.isSemaphoreInUse(leases)) {
      refuseAll(waiting.values(), CuratorRecipes.semaphoreAt(path));
    }
  }

  private void listAnswered(Reply<List<String>> children) {
    listingInFlight = false;
    if (!children.ok()) {
      Entry first = firstWaiter();
      if (first != null) {
        parentUnreadable(first, children);
      }
    } else if (!hasSemaphore && children.value().contains(CuratorRecipes.SEMAPHORE_LEASES)) {
      hasSemaphore = true;
      advance(); // Lists again, and this time asks about the semaphore first.
    } else {
      Set<NodeName> nodes = new HashSet<>();
      children.value().forEach(child -> nodes.add(new NodeName(child)));
      // Curator's read-write lock waits for all our nodes, even later ones. If those waited for it
      // in turn, neither would ever hold.
      nodes.stream()
          .filter(NodeName::isOfReadWriteLock)
          .min(NodeName::compareTo)
          .ifPresent(
              it -> refuseAll(waiting.tailMap(it).values(), CuratorRecipes.readWriteLockAt(path)));
      listed(nodes);
    }
  }

  /** Replies keep their order, so every queued entry's node was created before this listing. */
  private void listed(Set<NodeName> nodes) {
    for (Entry entry : List.copyOf(queued.values())) {
      if (nodes.remove(entry.node())) {
        entry.position = Position.LISTED;
      } else {
        nodeDeleted(entry);
      }
    }
    if (predecessors == null && !nodes.isEmpty()) {
      predecessors = new PredecessorWatcher(path, this::advance, this::refuseFirstWaiter);
    }
    if (predecessors != null) {
      predecessors.listed(nodes);
    }
    advance(/* justListed= */ true);
    if (waiting.size() > 1) {
      List.copyOf(waiting.tailMap(waiting.firstKey(), false).values()).forEach(this::blocked);
    }
  }

  private void parentUnreadable(Entry entry, Reply<?> reply) {
    if (reply.missing()) {
      nodeDeleted(entry);
      advance();
    } else {
      refuse(entry, reply.refusal("read " + path));
    }
  }

  // ---- Waiting: WAITING, HOLDING ----

  private void advance() {
    advance(/* justListed= */ false);
  }

  /** Takes the first waiter as far as what is known allows, and then the next if it has left. */
  private void advance(boolean justListed) {
    Pipeline pipeline = session.pipeline();
    if (pipeline == null) {
      return;
    }
    for (Entry first = firstWaiter(); first != null; first = firstWaiter()) {
      if (first.position != Position.LISTED) {
        if (first.position == Position.UNKNOWN) {
          countAndList(pipeline);
        }
        return;
      }
      Decision decision = decide(first);
      if (decision.verdict() == Verdict.BLOCKED) {
        blocked(first);
      } else if (decision.verdict() == Verdict.MAY_HOLD
          && (justListed || first.watch == Watch.SET)
          && session.isValidForAGrant()
          && queues.isMarkerOpenFor(first.listener)) {
        grant(first);
      }
      if (first.state == State.WAITING) {
        // Events keep their order, so the deletion of its own node is seen before any later one.
        watchOwnNode(first, pipeline);
        if (predecessors != null) {
          predecessors.follow(first.node(), decision, pipeline);
        }
        return;
      }
    }
    stopWatchingPredecessors();
  }

  private Decision decide(Entry waiter) {
    return QueueRule.decide(
        waiter.node(),
        queued.navigableKeySet(),
        node -> requireNonNull(queued.get(node)).state == State.LEAVING,
        predecessors == null ? Collections.emptyNavigableSet() : predecessors.nodes());
  }

  /** Tells a waiter that another node is ahead of it. */
  private void blocked(Entry entry) {
    if (!entry.request.waits()) {
      leave(entry);
      entry.listener.busy();
    } else if (!entry.hasWaited) {
      entry.hasWaited = true;
      entry.listener.confirmed(session.validUntil());
    }
  }

  private void grant(Entry entry) {
    waiting.remove(entry.node());
    entry.state = State.HOLDING;
    entry.wasGranted = true;
    entry.needsTimestamp = entry.hasWaited;
    entry.listener.granted(queues.marker().tokenOf(entry.czxid), session.validUntil());
  }

  void watchEnded(NodeName node, boolean deleted) {
    Entry own = queued.get(node);
    if (own == null) {
      if (predecessors != null) {
        predecessors.watchEnded(node, deleted);
      }
    } else if (!deleted) {
      own.watch = Watch.NONE;
      watchFirstNode();
    } else if (!own.deleteInFlight) {
      nodeDeleted(own);
    }
    advance();
  }

  /** Reads and watches the one node of ours that can have been revoked. */
  private void watchFirstNode() {
    Pipeline pipeline = session.pipeline();
    for (Entry entry : queued.values()) {
      if (pipeline != null && entry.state != State.LEAVING) {
        watchOwnNode(entry, pipeline);
        return;
      }
    }
  }

  private void watchOwnNode(Entry entry, Pipeline pipeline) {
    if (entry.watch == Watch.NONE) {
      entry.watch = Watch.ASKED;
      pipeline.watch(pathOf(entry.node()), reply -> ownWatchAnswered(entry, reply));
    }
  }

  private void ownWatchAnswered(Entry entry, Reply<Content> reply) {
    if (entry.state != State.WAITING && entry.state != State.HOLDING) {
      return;
    }
    if (reply.ok()) {
      entry.watch = Watch.SET;
      if (NodeData.isRevoked(reply.value().data())) {
        revoked(entry);
      }
    } else if (reply.missing()) {
      nodeDeleted(entry);
    } else if (entry.state == State.WAITING) {
      refuse(entry, reply.refusal("watch " + pathOf(entry.node())));
    } else {
      entry.listener.lost("it is not authorized to watch its own node");
    }
    advance();
  }

  private void stopWatchingPredecessors() {
    Pipeline pipeline = session.pipeline();
    if (predecessors != null && pipeline != null) {
      predecessors.stop(pipeline);
    }
    predecessors = null;
  }

  // ---- Leaving: LEAVING, DONE ----

  private void leave(Entry entry) {
    waiting.remove(entry.node());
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

  private void revoked(Entry entry) {
    // A holder's node stays until the engine has told its listeners and ends it.
    if (entry.state == State.WAITING) {
      leave(entry);
    }
    entry.listener.lost(LockListener.BROKEN);
  }

  private void refuse(Entry entry, Throwable why) {
    refuseAll(List.of(entry), why);
    advance();
  }

  private void refuseFirstWaiter(Throwable why) {
    Entry first = firstWaiter();
    if (first != null) {
      refuse(first, why);
    }
  }

  private void refuseAll(Collection<Entry> waiters, Throwable why) {
    for (Entry waiter : List.copyOf(waiters)) {
      leave(waiter);
      waiter.listener.refused(why);
    }
  }

  private void refuseWithoutNode(Entry entry, Throwable why) {
    finish(entry);
    entry.listener.refused(why);
  }

  private void nodeDeleted(Entry entry) {
    lose(entry, "its node was deleted from outside");
  }

  private void lose(Entry entry, String reason) {
    boolean wanted = entry.state != State.LEAVING && !entry.endCalled.isDone();
    finish(entry);
    if (wanted) {
      entry.listener.lost(reason);
    }
  }

  private void finish(Entry entry) {
    finish(entry, entry.endingWithoutNode());
  }

  /** Forgets an entry that has no node, or none any more. */
  private void finish(Entry entry, Ending ending) {
    if (entry.state == State.DONE) {
      return;
    }
    entry.state = State.DONE;
    entry.queue = null;
    joining.remove(entry);
    if (entry.node != null) {
      queued.remove(entry.node);
      waiting.remove(entry.node);
    }
    queues.limits().release(path, entry.request.id());
    if (queued.isEmpty() && joining.isEmpty()) {
      stopWatchingPredecessors();
      queues.remove(path, parent);
    }
    if (entry.endCalled.isDone()) {
      entry.ending.complete(ending);
    }
  }

  // ---- Events of the session and the marker, which concern every entry ----

  void heartbeat(Pipeline pipeline) {
    trySequenceReset(pipeline);
    for (Entry entry : queued.values()) {
      if (entry.state == State.LEAVING) {
        delete(entry, pipeline);
      } else if (entry.state == State.HOLDING) {
        // The timestamp and the watch are put off until now, so that a short hold needs neither.
        if (entry.needsTimestamp) {
          entry.needsTimestamp = false;
          pipeline.writeUnchanged(pathOf(entry.node()), NodeData.of(entry.request.holder()));
        }
        watchOwnNode(entry, pipeline);
      }
    }
  }

  void confirmed() {
    for (Entry entry : queued.values()) {
      if (entry.state == State.HOLDING || (entry.state == State.WAITING && entry.hasWaited)) {
        entry.listener.confirmed(session.validUntil());
      }
    }
    advance();
  }

  void suspended(Throwable problem) {
    entries().forEach(entry -> entry.listener.unreachable(problem));
  }

  /** Starts again on a new connection, given the session's nodes here by attempt id. */
  void resumed(Pipeline pipeline, Map<String, NodeName> nodes) {
    predecessors = null;
    listingInFlight = false;
    for (Entry entry : entries()) {
      entry.watch = Watch.NONE;
      entry.position = Position.UNKNOWN;
      entry.releaseWasDelayed |= entry.state == State.LEAVING;
      entry.deleteInFlight = false;
      if (entry.node != null && !nodes.containsKey(entry.request.id())) {
        nodeDeleted(entry);
      }
    }
    for (Entry entry : List.copyOf(joining)) {
      recoverCreate(entry, nodes.get(entry.request.id()), pipeline);
    }
    advance();
  }

  /** Gives up every node of a session that is over. UNSENT entries wait for the next session. */
  void sessionEnded(String reason) {
    predecessors = null;
    listingInFlight = false;
    parent.mayBeMissing();
    for (Entry entry : entries()) {
      entry.releaseWasDelayed |= entry.state == State.LEAVING;
      if (entry.state != State.UNSENT) {
        lose(entry, reason);
      }
    }
  }

  /** Tells the holders that they have lost the lock. A node stays until the engine ends it. */
  void loseHolds(String reason) {
    holders().forEach(entry -> entry.listener.lost(reason));
  }

  /** Returns a future for when the engine has ended every attempt that holds now. */
  CompletableFuture<Void> whenHoldsEnd() {
    return CompletableFuture.allOf(
        holders().stream().map(entry -> entry.endCalled).toArray(CompletableFuture<?>[]::new));
  }

  void markerChanged(Pipeline pipeline) {
    // A break touches the marker, to reach a holder that does not watch its own node yet.
    watchFirstNode();
    createUnsent(pipeline);
    advance();
  }

  void markerRefused(Throwable why) {
    unsent().forEach(entry -> refuseWithoutNode(entry, why));
    refuseAll(waiting.values(), why);
  }

  private List<Entry> entries() {
    List<Entry> all = new ArrayList<>(queued.values());
    all.addAll(joining);
    return all;
  }

  private List<Entry> unsent() {
    return joining.stream().filter(entry -> entry.state == State.UNSENT).toList();
  }

  private List<Entry> holders() {
    return queued.values().stream().filter(entry -> entry.state == State.HOLDING).toList();
  }

  private @Nullable Entry firstWaiter() {
    return waiting.isEmpty() ? null : waiting.firstEntry().getValue();
  }

  private String pathOf(NodeName node) {
    return path + "/" + node;
  }
}
