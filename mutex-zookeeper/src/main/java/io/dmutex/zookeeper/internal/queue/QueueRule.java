package io.dmutex.zookeeper.internal.queue;

import io.dmutex.zookeeper.internal.format.NodeName;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.function.Predicate;

/**
 * Who may hold a lock, and what a waiter watches: a pure function of the queue's sorted nodes.
 *
 * <p>The first node holds. A waiter watches the two nearest nodes of other clients ahead of it.
 * With only one watch, it would learn of its predecessor's deletion and then have to ask whether
 * any earlier node is left. With two, it asks when the farther one goes, while the nearer one still
 * holds the lock, so that the hand-over itself needs no request.
 */
final class QueueRule {
  private static final int WATCHED_AHEAD = 2;

  enum Verdict {
    /** No node is ahead. */
    MAY_HOLD,
    /** Only this client's own releases are ahead. They are on their way, so this is not "busy". */
    AWAITS_RELEASE,
    /** A node ahead holds the lock or wants it. */
    BLOCKED
  }

  /**
   * What follows for a waiter.
   *
   * @param watch the nodes whose deletion it must hear of, nearest first
   * @param hasUnwatchedAhead more nodes are ahead, which may go without an event
   */
  record Decision(Verdict verdict, List<NodeName> watch, boolean hasUnwatchedAhead) {}

  private QueueRule() {}

  /**
   * Decides for the first of this client's waiters.
   *
   * @param own this client's nodes, the waiter's among them. It deletes them itself, so they need
   *     no watch.
   * @param isLeaving tells whether one of those is being deleted
   * @param others every node of another client that may still be ahead of the waiter
   */
  static Decision decide(
      NodeName waiter,
      NavigableSet<NodeName> own,
      Predicate<NodeName> isLeaving,
      NavigableSet<NodeName> others) {
    Iterator<NodeName> ahead = others.headSet(waiter, false).descendingIterator();
    List<NodeName> watch = new ArrayList<>();
    while (ahead.hasNext() && watch.size() < WATCHED_AHEAD) {
      watch.add(ahead.next());
    }
    Verdict verdict;
    if (!watch.isEmpty()) {
      verdict = Verdict.BLOCKED;
    } else if (own.first().equals(waiter)) {
      verdict = Verdict.MAY_HOLD;
    } else {
      verdict = isLeaving.test(own.first()) ? Verdict.AWAITS_RELEASE : Verdict.BLOCKED;
    }
    return new Decision(verdict, watch, ahead.hasNext());
  }
}
