package io.dmutex.zookeeper.internal.queue;

import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Reply;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds out when the nodes of other clients that stand ahead of a waiter are gone.
 *
 * <p>Nodes only ever join behind, so one listing serves every waiter that it shows. The two nearest
 * nodes ahead are watched. When the farther one goes, the rest are checked while the nearer one
 * still holds the lock, and so its deletion alone is the grant.
 */
final class Lookout {
  private static final int WATCHED_AHEAD = 2;

  // One check, and the data that comes back with it, stays far below the limit of a packet.
  private static final int MOST_CHECKED = 500;
  private static final int MOST_CHECKED_CHARS = 100_000;

  private final String lockPath;
  private final LockQueue queue;
  private final NavigableSet<NodeName> others = new TreeSet<>();
  private final Set<NodeName> watched = new HashSet<>();

  /** A node has gone, so those beyond the watched ones may have gone too. */
  private boolean stale;

  private boolean checking;

  Lookout(String lockPath, LockQueue queue) {
    this.lockPath = lockPath;
    this.queue = queue;
  }

  void listed(Collection<NodeName> nodes) {
    others.clear();
    others.addAll(nodes);
    stale = false;
  }

  boolean seesAnyoneAhead(NodeName waiter) {
    return others.lower(waiter) != null;
  }

  /** Moves the watches to the nodes ahead of this waiter. */
  void follow(NodeName waiter, Pipeline pipeline) {
    NavigableSet<NodeName> ahead = others.headSet(waiter, false).descendingSet();
    List<NodeName> nearest = first(ahead, WATCHED_AHEAD + 1);
    if (nearest.size() > WATCHED_AHEAD) {
      if (stale && !checking) {
        check(ahead, pipeline);
      }
      if (checking) {
        return;
      }
      nearest.remove(WATCHED_AHEAD);
    }
    watchOnly(nearest, pipeline);
  }

  /** Removes every watch. */
  void stop(Pipeline pipeline) {
    watchOnly(List.of(), pipeline);
  }

  /** Any event but a deletion, such as a change of data, only means that the watch is used up. */
  void watchEnded(NodeName node, boolean deleted) {
    watched.remove(node);
    if (deleted && others.remove(node)) {
      stale = true;
    }
  }

  private void watchOnly(List<NodeName> wanted, Pipeline pipeline) {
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
    Contender waiter = queue.firstWaiter();
    if (wanted && waiter != null && !reply.missing()) {
      queue.refuse(waiter, reply.refusal("watch " + pathOf(node)));
    }
    queue.advance();
  }

  private void check(NavigableSet<NodeName> ahead, Pipeline pipeline) {
    int most = Math.min(MOST_CHECKED, WATCHED_AHEAD + 1 + MOST_CHECKED_CHARS / lockPath.length());
    List<NodeName> nodes = first(ahead, most);
    nodes.removeAll(watched);
    stale = false;
    checking = true;
    pipeline.areGone(
        nodes.stream().map(this::pathOf).toList(),
        reply -> {
          checking = false;
          if (reply.ok()) {
            List<Boolean> gone = reply.value();
            for (int i = 0; i < nodes.size(); i++) {
              if (gone.get(i)) {
                others.remove(nodes.get(i));
              }
            }
            stale |= !gone.contains(false);
          }
          queue.advance();
        });
  }

  private String pathOf(NodeName node) {
    return lockPath + "/" + node;
  }

  private static List<NodeName> first(Iterable<NodeName> nodes, int most) {
    List<NodeName> first = new ArrayList<>();
    for (NodeName node : nodes) {
      if (first.size() == most) {
        break;
      }
      first.add(node);
    }
    return first;
  }
}
