package io.dmutex.zookeeper.internal.queue;

import static java.util.Objects.requireNonNull;

import io.dmutex.spi.Attempt.Ending;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.NodeData;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.minhold.MinHoldView;
import io.dmutex.zookeeper.internal.minhold.OwnMinHolds.OwnMinHold;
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
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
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
 * HOLDING   exists, and is admitted      LEAVING when the engine ends the attempt
 * LEAVING   is being deleted             DONE when it is gone
 * DONE      none                         Any state leads here if the node or the session is lost.
 * </pre>
 *
 * <p>Invariant: an entry has at most one node. It becomes HOLDING only when
 *
 * <ol>
 *   <li>a listing on this connection has shown its node, and so every node ahead of it;
 *   <li>{@link QueueRule} allows it, given those of them that are neither known to be gone nor
 *       LEAVING, and a current {@link MinHoldView};
 *   <li>its own node is known to exist still, from that very listing or from a watch;
 *   <li>the session is valid for long enough, and the marker is open; and
 *   <li>its own minimum hold, if it has one, is recorded.
 * </ol>
 *
 * <p>Only the first waiter looks ahead, so the others cost the server little but their nodes. One
 * that stands right behind a node of this client is listed and watched early. It then meets all of
 * the above at the moment when that entry ends, and the lock passes without a round trip.
 */
final class LockQueue {
  private static final Logger LOG = LoggerFactory.getLogger(LockQueue.class);

  /** The server can sweep an empty parent just as it is used, but not this often in a row. */
  private static final int MAX_MISSING_PARENTS = 4;

  /** The parent of minimum holds can be swept likewise, by every client that saw one pass. */
  private static final int MAX_MISSED_RECORDS = 16;

  /** Up to this length, a listing for each attempt costs less than a round trip. */
  private static final int SHORT_QUEUE = 100;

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
    private static final CompletableFuture<Void> NOTHING_TO_SETTLE =
        CompletableFuture.completedFuture(null);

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

    /** From its grant on: its node and those ahead, some of which may have gone. */
    private @Nullable Crowd crowd;

    private int missingParents;

    /** Null until the record of its minimum hold is first sent. */
    private @Nullable OwnMinHold minHold;

    private boolean recordInFlight;
    private int missedRecords;

    /** Completes when a minimum hold that must not stay is gone. */
    private CompletableFuture<Void> minHoldSettled = NOTHING_TO_SETTLE;

    /** It has been told that another node is ahead, so a wait that ends means "busy". */
    private boolean hasWaited;

    /** It waited, so its node must be written once for its time to show when the hold began. */
    private boolean needsTimestamp;

    private boolean wasGranted;
    private boolean wasRevoked;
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
    void end(boolean keepMinHold) {
      if (minHold != null && keepMinHold && !wasRevoked) {
        minHold.removeWhenPassed();
      } else if (minHold != null) {
        minHoldSettled = minHold.remove();
      }
      endCalled.complete(null);
      LockQueue current = queue;
      if (current == null) {
        completeEnding(endingWithoutNode());
      } else if (state == State.UNSENT) {
        current.finish(this);
      } else if (state != State.CREATING) {
        Entry heir = current.heirOf(this);
        current.leave(this);
        current.advance();
        if (heir != null && heir.state == State.HOLDING) {
          listener.passedOn();
        }
      }
    }

    private void completeEnding(Ending found) {
      var unused = minHoldSettled.thenRun(() -> ending.complete(found));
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

  /** The waiters that have not been told of anyone in their way. */
  private final Set<Entry> undecided = new LinkedHashSet<>(2);

  private final PredecessorWatcher predecessors;
  private final MinHoldView minHolds;
  private final GroupCount groupCount;

  /** Set while the lock's sequence numbers are used up. No node is created until it is done. */
  private @Nullable SequenceReset sequenceReset;

  private int listingsInFlight;

  /** True from a listing's reply to that of the count of minimum holds which follows it. */
  private boolean justListed;

  /** A listing has shown a Curator semaphore's node, so each later one asks if that is in use. */
  private boolean hasSemaphore;

  LockQueue(LockQueues queues, String path, ParentNode parent) {
    this.queues = queues;
    this.session = queues.session();
    this.path = path;
    this.parent = parent;
    this.minHolds =
        new MinHoldView(session, queues.layout(), path, this::advance, this::refuseFirstWaiter);
    this.predecessors =
        new PredecessorWatcher(path, this::nodeGone, this::advance, this::refuseFirstWaiter);
    this.groupCount = new GroupCount(session.scheduler(), this::sendCount);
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

  /** Sends the create and, in the same round trip, what shows whether the lock is free. */
  private void create(Entry entry, Pipeline pipeline) {
    if (!queues.isMarkerOpenFor(entry.listener)) {
      return;
    }
    String prefix = path + "/" + NodeName.prefixFor(entry.request);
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
    if (waitsBehindOwnWaiter(entry)) {
      groupCount.add(entry, pipeline);
    } else if (listsWithoutCount(entry)) {
      sendListing(pipeline, count -> countAnswered(entry, count, 0, pipeline));
    } else {
      sendCount(List.of(entry), pipeline);
    }
  }

  private boolean waitsBehindOwnWaiter(Entry entry) {
    return entry.request.isExclusive()
        && entry.request.waits()
        && (!waiting.isEmpty() || !entry.equals(joining.iterator().next()));
  }

  /** A count cannot show that there is room beside other holders, nor whom to wait for. */
  private boolean listsWithoutCount(Entry entry) {
    return (!entry.request.isExclusive() || parent.lastCount() > 1) && mayListWithoutCount();
  }

  private boolean mayListWithoutCount() {
    // Our own client accepts any listing. A borrowed one would lose its connection to a long one.
    return !queues.client().isShared()
        && parent.lastCount() <= SHORT_QUEUE
        && joining.size() + queued.size() + predecessors.nodes().size() <= SHORT_QUEUE;
  }

  private void createAnswered(Entry entry, long sentAt, Reply<Created> reply, Pipeline pipeline) {
    if (reply.ok()) {
      session.wrote(sentAt);
      minHolds.sawTime(reply.value().stat().getCtime(), pipeline);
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
            minHolds.sawTime(reply.value().getCtime(), pipeline);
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
      prepareForPass(entry, pipeline);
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
    undecided.add(entry);
    // A listing may have shown it while its create was still unsettled.
    predecessors.nodes().remove(node);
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
  // A count comes before a listing: a count of one makes the listing needless, and an overlong
  // listing would break the connection. A count of the minimum holds follows either, since a
  // node that they do not show may have left one.

  private void sendCount(List<Entry> group, Pipeline pipeline) {
    pipeline.stat(
        path,
        count -> {
          for (int i = 0; i < group.size(); i++) {
            countAnswered(group.get(i), count, group.size() - 1 - i, pipeline);
          }
        });
    minHolds.count(pipeline, this::minHoldsCounted);
  }

  /** Takes in a count that followed the entry's create, and those of so many {@code later} ones. */
  private void countAnswered(Entry entry, Reply<Stat> count, int later, Pipeline pipeline) {
    if (count.ok()) {
      parent.seen(count.value());
    }
    if (entry.state != State.WAITING) {
      return;
    }
    if (entry.position == Position.COUNTING) {
      entry.position = Position.UNKNOWN;
    }
    if (!count.ok()) {
      parentUnreadable(entry, count);
      return;
    }
    int children = count.value().getNumChildren();
    if (children == 1 && count.value().getPzxid() == entry.czxid) {
      // Its create was the last change among the children, so the only child is its own.
      listed(new HashSet<>(Set.of(entry.node())));
    } else if (children - later > SizeLimits.MAX_QUEUE_LENGTH) {
      refuse(entry, SizeLimits.queueTooLong(path, children));
    } else if (!entry.equals(firstWaiter())) {
      if (entry.request.isExclusive()) {
        blocked(entry);
      }
      if (children <= SHORT_QUEUE && listingsInFlight == 0 && needsListingForPass(entry)) {
        list(count, pipeline);
      }
    } else if (followsListedNode(entry, count.value())
        && minHolds.isCurrent()
        && decide(entry).verdict() == Verdict.MAY_HOLD) {
      entry.position = Position.LISTED;
      justListed = true;
    } else {
      if (entry.request.waits() && entry.request.isExclusive() && children > 1) {
        blocked(entry);
      }
      if (listingsInFlight == 0) {
        list(count, pipeline);
      }
    }
  }

  /** Tells whether nobody has joined between it and a listed node, so that no listing is needed. */
  private boolean followsListedNode(Entry entry, Stat lockNode) {
    Entry before = ownEntryRightAhead(entry);
    return before != null
        && before.position == Position.LISTED
        && lockNode.getCzxid() < before.czxid;
  }

  private @Nullable Entry ownEntryRightAhead(Entry entry) {
    Map.Entry<NodeName, Entry> before = queued.lowerEntry(entry.node());
    return before != null && before.getKey().sequence() + 1 == entry.node().sequence()
        ? before.getValue()
        : null;
  }

  /**
   * Returns the waiter whose grant lets this entry's release return early, or null. With a node
   * between the two, only the delete's reply shows that no other client has held meanwhile.
   */
  private @Nullable Entry heirOf(Entry entry) {
    Entry next = firstWaiter();
    boolean mayPassOn =
        entry.state == State.HOLDING && entry.request.isExclusive() && entry.minHold == null;
    return mayPassOn && next != null && entry.equals(ownEntryRightAhead(next)) ? next : null;
  }

  /** Tells whether the lock is likely to pass to it from an entry of this client. */
  private boolean awaitsPass(Entry entry) {
    return entry.state == State.WAITING
        && entry.request.isExclusive()
        && entry.request.waits()
        && ownEntryRightAhead(entry) != null;
  }

  private boolean needsListingForPass(Entry entry) {
    return entry.position == Position.UNKNOWN && awaitsPass(entry);
  }

  private void prepareForPass(Entry entry, Pipeline pipeline) {
    if (awaitsPass(entry)) {
      watchOwnNode(entry, pipeline);
    }
  }

  private void countAndList(Pipeline pipeline) {
    if (listingsInFlight == 0 && mayListWithoutCount()) {
      sendListing(pipeline, unused -> {});
    } else if (listingsInFlight == 0) {
      listingsInFlight++;
      pipeline.stat(
          path,
          count -> {
            listingsInFlight--;
            list(count, pipeline);
          });
    }
  }

  private void list(Reply<Stat> count, Pipeline pipeline) {
    Entry first = firstWaiter();
    if (first == null) {
      return;
    }
    if (!count.ok()) {
      parentUnreadable(first, count);
    } else if (count.value().getNumChildren() > NodeName.MAX_LISTABLE) {
      refuse(first, SizeLimits.queueTooLong(path, count.value().getNumChildren()));
    } else {
      sendListing(pipeline, unused -> {});
    }
  }

  private void sendListing(Pipeline pipeline, Consumer<Reply<Stat>> onCount) {
    listingsInFlight++;
    if (hasSemaphore) {
      pipeline.stat(path + "/" + CuratorRecipes.SEMAPHORE_LEASES, this::semaphoreAnswered);
    }
    pipeline.statAndChildren(path, onCount, this::listAnswered);
    minHolds.count(pipeline, this::minHoldsCounted);
  }

  private void semaphoreAnswered(Reply<Stat> leases) {
    if (CuratorRecipes.isSemaphoreInUse(leases)) {
      refuseAll(waiting.values(), CuratorRecipes.semaphoreAt(path));
    }
  }

  private void listAnswered(Reply<List<String>> children) {
    listingsInFlight--;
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
    predecessors.listed(nodes);
    minHolds.mayHaveGrown();
    justListed = true;
  }

  private void minHoldsCounted() {
    advance();
    justListed = false;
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

  /** Takes the first waiter as far as what is known allows, and then the next if it has left. */
  private void advance() {
    Pipeline pipeline = session.pipeline();
    if (pipeline == null) {
      return;
    }
    for (Entry first = firstWaiter(); first != null; first = firstWaiter()) {
      if (first.position == Position.UNKNOWN) {
        countAndList(pipeline);
      } else if (first.position == Position.LISTED && !first.recordInFlight) {
        advance(first, pipeline);
      }
      if (first.state == State.WAITING) {
        return;
      }
    }
    stopLookingAhead();
  }

  private void advance(Entry first, Pipeline pipeline) {
    Decision decision = decide(first);
    if (decision.verdict() != Verdict.BLOCKED && !minHolds.isCurrent()) {
      // They are read only now, so that the waiters farther back cost nothing.
      if (minHolds.refresh(pipeline)) {
        watchOwnNode(first, pipeline);
      }
      return;
    }
    if (decision.verdict() == Verdict.BLOCKED && !minHolds.hasUnread()) {
      List.copyOf(undecided).forEach(this::blocked);
      minHolds.wakeWhenOnePasses();
    } else if (decision.verdict() == Verdict.MAY_HOLD
        && (justListed || first.watch == Watch.SET)
        && mayGrantTo(first)) {
      if (first.request.minHoldMillis() == 0) {
        grant(first);
      } else {
        recordMinHold(first, pipeline);
      }
    }
    if (first.state == State.WAITING && !first.recordInFlight) {
      // Events keep their order, so the deletion of its own node is seen before any later one.
      watchOwnNode(first, pipeline);
      predecessors.follow(first.node(), decision, pipeline);
    }
  }

  private Decision decide(Entry waiter) {
    if (crowdFromLastGrant(waiter).filter(it -> it.with(minHolds.holders()).fits()).isPresent()) {
      return Decision.MAY_HOLD;
    }
    return QueueRule.decide(
        waiter.node(),
        queued.navigableKeySet(),
        node -> requireNonNull(queued.get(node)).state == State.LEAVING,
        predecessors.nodes(),
        minHolds.holders());
  }

  /**
   * Counts on from our holder ahead, so that a long row of readers enters in linear time. That may
   * count nodes that have gone, so it is returned only if it fits.
   */
  private Optional<Crowd> crowdFromLastGrant(Entry waiter) {
    Map.Entry<NodeName, Entry> before = queued.lowerEntry(waiter.node());
    if (before == null) {
      return Optional.empty();
    }
    NavigableSet<NodeName> between =
        predecessors.nodes().subSet(before.getKey(), false, waiter.node(), false);
    return Optional.ofNullable(before.getValue().crowd)
        .map(crowd -> crowd.with(waiter.node()).with(between.descendingSet()))
        .filter(Crowd::fits);
  }

  private Crowd crowdFromTheHead(Entry waiter) {
    return Crowd.EMPTY
        .with(queued.headMap(waiter.node(), true).keySet())
        .with(predecessors.nodes().headSet(waiter.node()));
  }

  /** Tells a waiter that others are in its way. */
  private void blocked(Entry entry) {
    if (!undecided.remove(entry)) {
      return;
    }
    if (!entry.request.waits()) {
      leave(entry);
      entry.listener.busy();
      return;
    }
    entry.hasWaited = true;
    Pipeline pipeline = session.pipeline();
    if (pipeline != null && !entry.request.isExclusive()) {
      watchOwnNode(entry, pipeline); // It may enter together with those ahead.
    }
    entry.listener.confirmed(session.validUntil());
  }

  private boolean mayGrantTo(Entry entry) {
    return session.isValidForAGrant() && queues.isMarkerOpenFor(entry.listener);
  }

  private void recordMinHold(Entry entry, Pipeline pipeline) {
    if (minHolds.holders().size() >= SizeLimits.MAX_QUEUE_LENGTH) {
      refuseAll(List.of(entry), SizeLimits.tooManyMinHolds(path));
      return;
    }
    if (entry.minHold == null) {
      entry.minHold = queues.minHolds().of(entry.request, pathOf(entry.node()));
    }
    try {
      entry.minHold.write(tokenOf(entry), pipeline, reply -> recordAnswered(entry, reply));
      entry.recordInFlight = true;
    } catch (IllegalStateException noAcl) {
      refuseAll(List.of(entry), noAcl);
    }
  }

  private void recordAnswered(Entry entry, Reply<Void> reply) {
    entry.recordInFlight = false;
    if (entry.state != State.WAITING) {
      return;
    }
    if (reply.ok()) {
      if (mayGrantTo(entry)) {
        grant(entry);
      }
    } else if (reply.code() == Code.BADVERSION) {
      revoked(entry);
    } else if (reply.missing() && ++entry.missedRecords < MAX_MISSED_RECORDS) {
      entry.position = Position.UNKNOWN; // A listing shows whether its own node has gone.
    } else {
      refuseAll(List.of(entry), reply.refusal("create " + requireNonNull(entry.minHold).path()));
    }
    advance();
  }

  private void grant(Entry entry) {
    stopWaiting(entry);
    entry.state = State.HOLDING;
    entry.crowd = crowdFromLastGrant(entry).orElseGet(() -> crowdFromTheHead(entry));
    entry.wasGranted = true;
    entry.needsTimestamp = entry.hasWaited;
    entry.listener.granted(tokenOf(entry), session.validUntil());
  }

  private long tokenOf(Entry entry) {
    return queues.marker().tokenOf(entry.czxid);
  }

  private void stopWaiting(Entry entry) {
    waiting.remove(entry.node());
    undecided.remove(entry);
  }

  void watchEnded(NodeName node, boolean deleted) {
    Entry own = queued.get(node);
    Pipeline pipeline = session.pipeline();
    if (own == null) {
      predecessors.watchEnded(node, deleted);
    } else if (!deleted) {
      own.watch = Watch.NONE;
      if (pipeline != null && own.state != State.LEAVING) {
        watchOwnNode(own, pipeline);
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

  private void nodeGone(NodeName node) {
    if (node.hasMinHold()) {
      minHolds.mayHaveGrown();
    }
  }

  /** Reads and watches our nodes that can have been revoked: those that may hold by now. */
  private void watchRevocableNodes(Pipeline pipeline) {
    for (Entry entry : queued.values()) {
      if (entry.state != State.LEAVING) {
        watchOwnNode(entry, pipeline);
        if (entry.request.isExclusive()) {
          return;
        }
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

  private void stopLookingAhead() {
    Pipeline pipeline = session.pipeline();
    if (pipeline != null) {
      predecessors.stop(pipeline);
    }
    minHolds.cancelAlarm();
  }

  // ---- Leaving: LEAVING, DONE ----

  private void leave(Entry entry) {
    stopWaiting(entry);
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
    entry.wasRevoked = true;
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
      stopWaiting(entry);
      nodeGone(entry.node);
    }
    queues.limits().release(path, entry.request);
    if (queued.isEmpty() && joining.isEmpty()) {
      stopLookingAhead();
      queues.remove(path, parent);
    }
    if (entry.endCalled.isDone()) {
      entry.completeEnding(ending);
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
    forgetConnection();
    for (Entry entry : entries()) {
      entry.watch = Watch.NONE;
      entry.position = Position.UNKNOWN;
      entry.releaseWasDelayed |= entry.state == State.LEAVING;
      entry.deleteInFlight = false;
      entry.recordInFlight = false;
      if (entry.node != null && !nodes.containsKey(entry.request.id())) {
        nodeDeleted(entry);
      }
    }
    waiting.values().forEach(entry -> prepareForPass(entry, pipeline));
    for (Entry entry : List.copyOf(joining)) {
      recoverCreate(entry, nodes.get(entry.request.id()), pipeline);
    }
    advance();
  }

  /** Gives up every node of a session that is over. UNSENT entries wait for the next session. */
  void sessionEnded(String reason) {
    forgetConnection();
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
    watchRevocableNodes(pipeline);
    createUnsent(pipeline);
    advance();
  }

  void markerRefused(Throwable why) {
    unsent().forEach(entry -> refuseWithoutNode(entry, why));
    refuseAll(waiting.values(), why);
  }

  private void forgetConnection() {
    predecessors.reset();
    minHolds.reset();
    listingsInFlight = 0;
    justListed = false;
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
