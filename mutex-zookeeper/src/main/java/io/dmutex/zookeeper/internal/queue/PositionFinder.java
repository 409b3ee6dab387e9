package io.dmutex.zookeeper.internal.queue;

import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.minhold.MinHoldView;
import io.dmutex.zookeeper.internal.queue.Entry.Position;
import io.dmutex.zookeeper.internal.queue.Entry.State;
import io.dmutex.zookeeper.internal.queue.ParentNodes.ParentNode;
import io.dmutex.zookeeper.internal.queue.QueueRule.Verdict;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Reply;
import io.dmutex.zookeeper.internal.session.Session;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.zookeeper.data.Stat;

/**
 * Finds out which nodes stand ahead of this client's waiters on one lock.
 *
 * <p>A count of the children comes before a listing: a count of one makes the listing needless, and
 * an overlong listing would break the connection. A count of the minimum holds follows either,
 * since a node that they do not show may have left one.
 */
final class PositionFinder {
  /** Up to this length, a listing for each attempt costs less than a round trip. */
  private static final int SHORT_QUEUE = 100;

  private final LockQueue queue;
  private final LockQueues queues;
  private final Session session;
  private final String path;
  private final ParentNode parent;
  private final Entries entries;
  private final PredecessorWatcher predecessors;
  private final MinHoldView minHolds;
  private final GroupCount groupCount;

  private int listingsInFlight;

  /** True from a listing's reply to that of the count of minimum holds which follows it. */
  private boolean justListed;

  /** A listing has shown a Curator semaphore's node, so each later one asks if that is in use. */
  private boolean hasSemaphore;

  PositionFinder(LockQueue queue) {
    this.queue = queue;
    this.queues = queue.queues;
    this.session = queue.session;
    this.path = queue.path;
    this.parent = queue.parent;
    this.entries = queue.entries;
    this.predecessors = queue.predecessors;
    this.minHolds = queue.minHolds;
    this.groupCount = new GroupCount(session.scheduler(), this::sendCount);
  }

  /** Sends, right behind an entry's create, what will show where it stands. */
  void followCreate(Entry entry, Pipeline pipeline) {
    entry.position = Position.COUNTING;
    if (entries.waitsBehindOwnWaiter(entry)) {
      groupCount.add(entry, pipeline);
    } else if (listsWithoutCount(entry)) {
      sendListing(pipeline, count -> countAnswered(entry, count, 0, pipeline));
    } else {
      sendCount(List.of(entry), pipeline);
    }
  }

  /** A count cannot show that there is room beside other holders, nor whom to wait for. */
  private boolean listsWithoutCount(Entry entry) {
    return (!entry.request.isExclusive() || parent.lastCount() > 1) && mayListWithoutCount();
  }

  private boolean mayListWithoutCount() {
    // Our own client accepts any listing. A borrowed one would lose its connection to a long one.
    return !queues.client().isShared()
        && parent.lastCount() <= SHORT_QUEUE
        && entries.joining.size() + entries.queued.size() + predecessors.nodes().size()
            <= SHORT_QUEUE;
  }

  private void sendCount(List<Entry> group, Pipeline pipeline) {
    pipeline.statBoth(
        path,
        count -> {
          for (int i = 0; i < group.size(); i++) {
            countAnswered(group.get(i), count, group.size() - 1 - i, pipeline);
          }
        },
        minHolds.path(),
        minHolds.expectCount(this::minHoldsCounted));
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
      queue.refuse(entry, SizeLimits.queueTooLong(path, children));
    } else if (!entry.equals(entries.firstWaiter())) {
      if (entry.request.isExclusive()) {
        queue.granter.blocked(entry);
      }
      if (children <= SHORT_QUEUE && listingsInFlight == 0 && needsListingForPass(entry)) {
        list(count, pipeline);
      }
    } else if (followsListedNode(entry, count.value())
        && minHolds.isCurrent()
        && queue.granter.decide(entry).verdict() == Verdict.MAY_HOLD) {
      entry.position = Position.LISTED;
      justListed = true;
    } else {
      if (entry.request.waits() && entry.request.isExclusive() && children > 1) {
        queue.granter.blocked(entry);
      }
      if (listingsInFlight == 0) {
        list(count, pipeline);
      }
    }
  }

  /** Tells whether nobody has joined between it and a listed node, so that no listing is needed. */
  private boolean followsListedNode(Entry entry, Stat lockNode) {
    Entry before = entries.ownEntryRightAhead(entry);
    return before != null
        && before.position == Position.LISTED
        && lockNode.getCzxid() < before.czxid;
  }

  private boolean needsListingForPass(Entry entry) {
    return entry.position == Position.UNKNOWN && entries.awaitsPass(entry);
  }

  void countAndList(Pipeline pipeline) {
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
    Entry first = entries.firstWaiter();
    if (first == null) {
      return;
    }
    if (!count.ok()) {
      parentUnreadable(first, count);
    } else if (count.value().getNumChildren() > NodeName.MAX_LISTABLE) {
      queue.refuse(first, SizeLimits.queueTooLong(path, count.value().getNumChildren()));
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
    pipeline.stat(minHolds.path(), minHolds.expectCount(this::minHoldsCounted));
  }

  private void semaphoreAnswered(Reply<Stat> leases) {
    if (CuratorRecipes.isSemaphoreInUse(leases)) {
      queue.refuseAll(entries.waiting.values(), CuratorRecipes.semaphoreAt(path));
    }
  }

  private void listAnswered(Reply<List<String>> children) {
    listingsInFlight--;
    if (!children.ok()) {
      Entry first = entries.firstWaiter();
      if (first != null) {
        parentUnreadable(first, children);
      }
    } else if (!hasSemaphore && children.value().contains(CuratorRecipes.SEMAPHORE_LEASES)) {
      hasSemaphore = true;
      queue.advance(); // Lists again, and this time asks about the semaphore first.
    } else {
      Set<NodeName> nodes = new HashSet<>();
      children.value().forEach(child -> nodes.add(new NodeName(child)));
      // Curator's read-write lock waits for all our nodes, even later ones. If those waited for it
      // in turn, neither would ever hold.
      nodes.stream()
          .filter(NodeName::isOfReadWriteLock)
          .min(NodeName::compareTo)
          .ifPresent(
              it ->
                  queue.refuseAll(
                      entries.waiting.tailMap(it).values(), CuratorRecipes.readWriteLockAt(path)));
      listed(nodes);
    }
  }

  /** Replies keep their order, so every queued entry's node was created before this listing. */
  private void listed(Set<NodeName> nodes) {
    for (Entry entry : List.copyOf(entries.queued.values())) {
      if (nodes.remove(entry.node())) {
        entry.position = Position.LISTED;
      } else {
        queue.nodeDeleted(entry);
      }
    }
    predecessors.listed(nodes);
    minHolds.mayHaveGrown();
    justListed = true;
  }

  private void minHoldsCounted() {
    queue.advance();
    justListed = false;
  }

  private void parentUnreadable(Entry entry, Reply<?> reply) {
    if (reply.missing()) {
      queue.nodeDeleted(entry);
      queue.advance();
    } else {
      queue.refuse(entry, reply.refusal("read " + path));
    }
  }

  boolean hasJustListed() {
    return justListed;
  }

  /** Forgets what was asked on a connection that has gone. */
  void reset() {
    listingsInFlight = 0;
    justListed = false;
  }
}
