package io.dmutex.zookeeper.internal.queue;

import static java.util.Objects.requireNonNull;

import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.minhold.MinHoldView;
import io.dmutex.zookeeper.internal.queue.Entry.Position;
import io.dmutex.zookeeper.internal.queue.Entry.State;
import io.dmutex.zookeeper.internal.queue.Entry.Watch;
import io.dmutex.zookeeper.internal.queue.QueueRule.Decision;
import io.dmutex.zookeeper.internal.queue.QueueRule.Verdict;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Reply;
import io.dmutex.zookeeper.internal.session.Session;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import org.apache.zookeeper.KeeperException.Code;

/**
 * Decides when an {@link Entry} goes from WAITING to HOLDING.
 *
 * <p>Invariant: it does so only when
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
final class Granter {
  /** Every client that sees a minimum hold pass may sweep its parent, but not this often. */
  private static final int MAX_MISSED_RECORDS = 16;

  private final LockQueue queue;
  private final LockQueues queues;
  private final Session session;
  private final String path;
  private final Entries entries;
  private final PredecessorWatcher predecessors;
  private final MinHoldView minHolds;

  Granter(LockQueue queue) {
    this.queue = queue;
    this.queues = queue.queues;
    this.session = queue.session;
    this.path = queue.path;
    this.entries = queue.entries;
    this.predecessors = queue.predecessors;
    this.minHolds = queue.minHolds;
  }

  /** Takes the first waiter as far as what is known allows, and then the next if it has left. */
  void advance() {
    Pipeline pipeline = session.pipeline();
    if (pipeline == null) {
      return;
    }
    for (Entry first = entries.firstWaiter(); first != null; first = entries.firstWaiter()) {
      if (first.position == Position.UNKNOWN) {
        queue.positions.countAndList(pipeline);
      } else if (first.position == Position.LISTED && !first.recordInFlight) {
        examine(first, pipeline);
      }
      if (first.state == State.WAITING) {
        return;
      }
    }
    stopLookingAhead();
  }

  private void examine(Entry first, Pipeline pipeline) {
    Decision decision = decide(first);
    if (decision.verdict() != Verdict.BLOCKED && !minHolds.isCurrent()) {
      // They are read only now, so that the waiters farther back cost nothing.
      if (minHolds.refresh(pipeline)) {
        queue.ownNodes.watch(first, pipeline);
      }
      return;
    }
    if (decision.verdict() == Verdict.BLOCKED && !minHolds.hasUnread()) {
      List.copyOf(entries.undecided).forEach(this::blocked);
      minHolds.wakeWhenOnePasses();
    } else if (decision.verdict() == Verdict.MAY_HOLD
        && (queue.positions.hasJustListed() || first.watch == Watch.SET)
        && mayGrantTo(first)) {
      if (first.request.minHoldMillis() == 0) {
        grant(first);
      } else {
        recordMinHold(first, pipeline);
      }
    }
    if (first.state == State.WAITING && !first.recordInFlight) {
      // Events keep their order, so the deletion of its own node is seen before any later one.
      queue.ownNodes.watch(first, pipeline);
      predecessors.follow(first.node(), decision, pipeline);
    }
  }

  Decision decide(Entry waiter) {
    if (crowdFromLastGrant(waiter).filter(it -> it.with(minHolds.holders()).fits()).isPresent()) {
      return Decision.MAY_HOLD;
    }
    return QueueRule.decide(
        waiter.node(),
        entries.queued.navigableKeySet(),
        node -> requireNonNull(entries.queued.get(node)).state == State.LEAVING,
        predecessors.nodes(),
        minHolds.holders());
  }

  /**
   * Counts on from our holder ahead, so that a long row of readers enters in linear time. That may
   * count nodes that have gone, so it is returned only if it fits.
   */
  private Optional<Crowd> crowdFromLastGrant(Entry waiter) {
    Map.Entry<NodeName, Entry> before = entries.queued.lowerEntry(waiter.node());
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
        .with(entries.queued.headMap(waiter.node(), true).keySet())
        .with(predecessors.nodes().headSet(waiter.node()));
  }

  /** Tells a waiter that others are in its way. */
  void blocked(Entry entry) {
    if (!entries.undecided.remove(entry)) {
      return;
    }
    if (!entry.request.waits()) {
      queue.leave(entry);
      entry.listener.busy();
      return;
    }
    entry.hasWaited = true;
    Pipeline pipeline = session.pipeline();
    if (pipeline != null && !entry.request.isExclusive()) {
      queue.ownNodes.watch(entry, pipeline); // It may enter together with those ahead.
    }
    entry.listener.confirmed(session.validUntil());
  }

  private boolean mayGrantTo(Entry entry) {
    return session.isValidForAGrant() && queues.isMarkerOpenFor(entry.listener);
  }

  private void recordMinHold(Entry entry, Pipeline pipeline) {
    if (minHolds.holders().size() >= SizeLimits.MAX_QUEUE_LENGTH) {
      queue.refuseAll(List.of(entry), SizeLimits.tooManyMinHolds(path));
      return;
    }
    if (entry.minHold == null) {
      entry.minHold = queues.minHolds().of(entry.request, queue.pathOf(entry.node()));
    }
    try {
      entry.minHold.write(tokenOf(entry), pipeline, reply -> recordAnswered(entry, reply));
      entry.recordInFlight = true;
    } catch (IllegalStateException noAcl) {
      queue.refuseAll(List.of(entry), noAcl);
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
      queue.revoked(entry);
    } else if (reply.missing() && ++entry.missedRecords < MAX_MISSED_RECORDS) {
      entry.position = Position.UNKNOWN; // A listing shows whether its own node has gone.
    } else {
      queue.refuseAll(
          List.of(entry), reply.refusal("create " + requireNonNull(entry.minHold).path()));
    }
    advance();
  }

  private void grant(Entry entry) {
    entries.stopWaiting(entry);
    entry.state = State.HOLDING;
    entry.crowd = crowdFromLastGrant(entry).orElseGet(() -> crowdFromTheHead(entry));
    entry.wasGranted = true;
    entry.needsTimestamp = entry.hasWaited;
    entry.listener.granted(tokenOf(entry), session.validUntil());
  }

  private long tokenOf(Entry entry) {
    return queues.marker().tokenOf(entry.czxid);
  }

  void stopLookingAhead() {
    Pipeline pipeline = session.pipeline();
    if (pipeline != null) {
      predecessors.stop(pipeline);
    }
    minHolds.cancelAlarm();
  }
}
