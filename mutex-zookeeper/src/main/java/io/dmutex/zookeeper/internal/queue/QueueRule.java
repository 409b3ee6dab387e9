package io.dmutex.zookeeper.internal.queue;

import io.dmutex.spi.Limits;
import io.dmutex.zookeeper.internal.format.NodeName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Who may hold a lock, and what a waiter watches: a pure function of the queue's sorted nodes.
 *
 * <p>A node holds if {@link Limits} admits it beside all nodes ahead and all minimum holds. Nodes
 * only join at the back, so a node that holds goes on holding.
 *
 * <p>A waiter watches its <em>blockers</em>: the nearest few nodes that by themselves keep it out.
 * Until one of them goes, nothing else matters to it.
 *
 * <pre>
 * Waiter            Blockers
 * exclusive         the node ahead
 * shared            the nearest exclusive node ahead
 * one of n permits  the n nodes ahead
 * </pre>
 *
 * <p>With no more than that, it would learn of a deletion and then have to ask whether an earlier
 * node is left. So it also watches the node that would take the farthest blocker's place. It asks
 * when the first of them goes, while the rest still block it, and the hand-over needs no request.
 * Readers leave in any order and often at once, so an exclusive waiter watches a short row of them
 * whole.
 *
 * <p>A waiter does not count its own client's nodes that are being deleted. Those hold nothing and
 * never will, and everyone else waits for them a little longer than needed.
 */
public final class QueueRule {
  private static final int MAX_WATCHED_READERS = 16;

  enum Verdict {
    /** There is room for it. */
    MAY_HOLD,
    /** Only this client's releases that may leave a minimum hold are in its way: not "busy" yet. */
    AWAITS_RELEASE,
    /** Others hold the lock or want it. */
    BLOCKED
  }

  /**
   * What follows for a waiter.
   *
   * @param watch the nodes whose deletion it must hear of
   * @param hasUnwatchedAhead more nodes are ahead, which may go without an event
   */
  record Decision(Verdict verdict, Set<NodeName> watch, boolean hasUnwatchedAhead) {
    static final Decision MAY_HOLD = new Decision(Verdict.MAY_HOLD, Set.of(), false);
  }

  private QueueRule() {}

  /**
   * Returns the nodes at the head of a queue that hold the lock.
   *
   * @param minHolds the nodes that have a minimum hold, whether or not they are still in the queue
   */
  public static List<NodeName> holders(
      NavigableSet<NodeName> queue, Collection<NodeName> minHolds) {
    List<NodeName> gone = minHolds.stream().filter(node -> !queue.contains(node)).toList();
    int least = gone.stream().mapToInt(NodeName::limit).min().orElse(Limits.SHARED);
    List<NodeName> holders = new ArrayList<>();
    for (NodeName node : queue) {
      boolean ignoresMinHolds = holders.isEmpty() && !node.isOfCurrentFormat();
      if (!ignoresMinHolds && !Limits.admits(node.limit(), gone.size() + holders.size(), least)) {
        break;
      }
      holders.add(node);
      least = Math.min(least, node.limit());
    }
    return holders;
  }

  /**
   * Decides for the first of this client's waiters.
   *
   * @param own this client's nodes, the waiter's among them. It deletes them itself, so they need
   *     no watch.
   * @param isLeaving tells whether one of those is being deleted
   * @param others every node of another client that may still be ahead of the waiter
   * @param minHolds as for {@link #holders}. The caller watches them.
   */
  static Decision decide(
      NodeName waiter,
      NavigableSet<NodeName> own,
      Predicate<NodeName> isLeaving,
      NavigableSet<NodeName> others,
      Collection<NodeName> minHolds) {
    Set<NodeName> ownAhead = own.headSet(waiter, false);
    Set<NodeName> othersAhead = others.headSet(waiter, false).descendingSet();
    // Our own come first: as blockers they cost no watch.
    Supplier<Stream<NodeName>> ahead =
        () ->
            Stream.concat(
                Stream.concat(ownAhead.stream(), othersAhead.stream()),
                minHolds.stream().filter(node -> !own.contains(node) && !others.contains(node)));
    Predicate<NodeName> stays = node -> !own.contains(node) || !isLeaving.test(node);

    List<NodeName> blockers = blockers(waiter, ahead.get().filter(stays));
    if (blockers.isEmpty()) {
      boolean hasRoom =
          blockers(waiter, ahead.get().filter(stays.or(NodeName::hasMinHold))).isEmpty();
      return hasRoom ? Decision.MAY_HOLD : new Decision(Verdict.AWAITS_RELEASE, Set.of(), false);
    }
    NodeName farthest = blockers.get(blockers.size() - 1);
    Set<NodeName> watch = new LinkedHashSet<>(blockers);
    watch.addAll(blockers(waiter, ahead.get().filter(stays).filter(it -> !it.equals(farthest))));
    if (waiter.limit() == Limits.EXCLUSIVE) {
      watch.addAll(shortRowOfReaders(othersAhead));
    }
    watch.removeIf(node -> !others.contains(node));
    return new Decision(Verdict.BLOCKED, watch, !watch.containsAll(othersAhead));
  }

  /** Returns the shared nodes with which these begin, or none if they are too many to watch. */
  private static List<NodeName> shortRowOfReaders(Set<NodeName> nearestFirst) {
    List<NodeName> row =
        nearestFirst.stream()
            .takeWhile(node -> node.limit() == Limits.SHARED)
            .limit(MAX_WATCHED_READERS + 1)
            .toList();
    return row.size() <= MAX_WATCHED_READERS ? row : List.of();
  }

  /** Returns the first few nodes that leave no room for the waiter; none if there is room. */
  private static List<NodeName> blockers(NodeName waiter, Stream<NodeName> ahead) {
    List<NodeName> seen = new ArrayList<>();
    int least = waiter.limit();
    for (Iterator<NodeName> nodes = ahead.iterator(); nodes.hasNext(); ) {
      NodeName node = nodes.next();
      least = Math.min(least, node.limit());
      if (!Limits.admits(waiter.limit(), seen.size() + 1, least)) {
        // If this node has lowered the limit, fewer of the nearer ones are enough.
        List<NodeName> blockers = new ArrayList<>(seen.subList(0, least - 1));
        blockers.add(node);
        return blockers;
      }
      seen.add(node);
    }
    return List.of();
  }
}
