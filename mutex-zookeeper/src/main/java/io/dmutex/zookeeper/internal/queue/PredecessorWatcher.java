package io.dmutex.zookeeper.internal.queue;

import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.queue.QueueRule.Decision;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Reply;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Knows which nodes of other clients are still in a lock's queue, from one listing and the watches
 * that {@link QueueRule} asks for. Nodes only ever join at the back, so a listing stays complete
 * for every waiter that it shows.
 *
 * <p>Invariant: it drops a listed node only when the server has said that the node is gone.
 */
final class PredecessorWatcher {
  // One check, and the data that comes back with it, stays far below the limit of a packet.
  private static final int MAX_CHECKED = 500;
  private static final int MAX_CHECKED_CHARS = 100_000;

  private final String lockPath;
  private final Consumer<NodeName> onGone;
  private final Runnable onChange;
  private final Consumer<Throwable> onRefusal;
  private final NavigableSet<NodeName> nodes = new TreeSet<>();
  private final Set<NodeName> watched = new HashSet<>();

  /** A node has gone, so those beyond the watched ones may have gone too. */
  private boolean stale;

  private boolean checking;

  /**
   * Begins with no nodes.
   *
   * @param onGone hears of each node that a watch or a check drops
   * @param onChange runs after a reply that may have changed {@link #nodes}
   * @param onRefusal hears first if that reply refused a watch that is still needed
   */
  PredecessorWatcher(
      String lockPath,
      Consumer<NodeName> onGone,
      Runnable onChange,
      Consumer<Throwable> onRefusal) {
    this.onGone = onGone;
    this.lockPath = lockPath;
    this.onChange = onChange;
    this.onRefusal = onRefusal;
  }

  NavigableSet<NodeName> nodes() {
    return nodes;
  }

  void listed(Collection<NodeName> others) {
    nodes.clear();
    nodes.addAll(others);
    stale = false;
  }

  /** Forgets what rested on a connection. */
  void reset() {
    listed(List.of());
    watched.clear();
    checking = false;
  }

  /** Moves the watches, but first checks a stale list: a watch on a missing node is wasted. */
  void follow(NodeName waiter, Decision decision, Pipeline pipeline) {
    if (decision.hasUnwatchedAhead() && stale && !checking) {
      checkAheadOf(waiter, pipeline);
    }
    if (!decision.hasUnwatchedAhead() || !checking) {
      watchOnly(decision.watch(), pipeline);
    }
  }

  /** Removes every watch. */
  void stop(Pipeline pipeline) {
    watchOnly(Set.of(), pipeline);
  }

  /** Any event but a deletion, such as a change of data, only means that the watch is used up. */
  void watchEnded(NodeName node, boolean deleted) {
    watched.remove(node);
    if (deleted && drop(node)) {
      stale = true;
    }
  }

  private boolean drop(NodeName node) {
    onGone.accept(node);
    return nodes.remove(node);
  }

  private void watchOnly(Set<NodeName> wanted, Pipeline pipeline) {
    for (NodeName node : List.copyOf(watched)) {
      if (!wanted.contains(node)) {
        watched.remove(node);
        pipeline.unwatch(pathOf(node));
      }
    }
    for (NodeName node : wanted) {
      if (watched.add(node)) {
        pipeline.watch(pathOf(node), reply -> watchAnswered(node, reply));
      }
    }
  }

  private void watchAnswered(NodeName node, Reply<?> reply) {
    if (reply.ok()) {
      return;
    }
    boolean wanted = watched.contains(node);
    watchEnded(node, reply.missing());
    if (wanted && !reply.missing()) {
      onRefusal.accept(reply.refusal("watch " + pathOf(node)));
    }
    onChange.run();
  }

  /** Asks in one request which of the nearest unwatched nodes are gone. */
  private void checkAheadOf(NodeName waiter, Pipeline pipeline) {
    int max = Math.min(MAX_CHECKED, 1 + MAX_CHECKED_CHARS / lockPath.length());
    List<NodeName> checked =
        nodes.headSet(waiter, false).descendingSet().stream()
            .filter(node -> !watched.contains(node))
            .limit(max)
            .toList();
    stale = false;
    if (checked.isEmpty()) {
      return;
    }
    checking = true;
    pipeline.areGone(
        checked.stream().map(this::pathOf).toList(),
        reply -> {
          checking = false;
          if (reply.ok()) {
            List<Boolean> gone = reply.value();
            for (int i = 0; i < checked.size(); i++) {
              if (gone.get(i)) {
                drop(checked.get(i));
              }
            }
            stale |= !gone.contains(false);
          }
          onChange.run();
        });
  }

  private String pathOf(NodeName node) {
    return lockPath + "/" + node;
  }
}
