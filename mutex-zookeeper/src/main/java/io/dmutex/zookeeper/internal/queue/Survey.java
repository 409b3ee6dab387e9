package io.dmutex.zookeeper.internal.queue;

import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.queue.Contender.State;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Reply;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.data.Stat;

/**
 * Learns who else is in a lock's queue, with as few listings as can be. It always counts first: a
 * count of one needs no listing, and a listing that is too long would break the connection.
 */
final class Survey {
  private final LockQueue queue;
  private final String lockPath;
  private boolean underWay;

  Survey(LockQueue queue, String lockPath) {
    this.queue = queue;
    this.lockPath = lockPath;
  }

  /** Takes the state of the lock's node, read just behind a contender's create. */
  void counted(Contender contender, Reply<Stat> count, Pipeline pipeline) {
    if (contender.state != State.WAITING) {
      return;
    }
    contender.awaitsCount = false;
    if (!count.ok()) {
      unreadable(contender, count);
      return;
    }
    int children = count.value().getNumChildren();
    if (children == 1 && count.value().getPzxid() == contender.token) {
      // Its create was the last change among the children, so the only child is its own.
      queue.listed(new HashSet<>(Set.of(contender.node())));
    } else if (children > Limits.LONGEST_QUEUE) {
      queue.refuse(contender, Limits.queueTooLong(lockPath, children));
    } else if (!contender.equals(queue.firstWaiter())) {
      queue.foundBehind(contender);
    } else {
      if (contender.attempt.waits() && children > 1) {
        queue.foundBehind(contender);
      }
      if (!underWay) {
        list(count, pipeline);
      }
    }
  }

  /** Has the queue listed for a waiter that no listing has shown yet. */
  void listFor(Contender waiter, Pipeline pipeline) {
    if (!waiter.awaitsCount && !underWay) {
      underWay = true;
      pipeline.stat(lockPath, count -> list(count, pipeline));
    }
  }

  /** Forgets a request that will not be answered. */
  void reset() {
    underWay = false;
  }

  private void list(Reply<Stat> count, Pipeline pipeline) {
    underWay = false;
    Contender first = queue.firstWaiter();
    if (first == null) {
      return;
    }
    if (!count.ok()) {
      unreadable(first, count);
    } else if (count.value().getNumChildren() > Limits.MOST_LISTABLE) {
      queue.refuse(first, Limits.queueTooLong(lockPath, count.value().getNumChildren()));
    } else {
      underWay = true;
      pipeline.children(lockPath, this::listed);
    }
  }

  private void listed(Reply<List<String>> children) {
    underWay = false;
    Contender first = queue.firstWaiter();
    if (children.ok()) {
      Set<NodeName> nodes = new HashSet<>();
      children.value().forEach(child -> nodes.add(new NodeName(child)));
      queue.listed(nodes);
    } else if (first != null) {
      unreadable(first, children);
    }
  }

  private void unreadable(Contender contender, Reply<?> reply) {
    if (reply.missing()) {
      queue.foundDeleted(contender);
      queue.advance();
    } else {
      queue.refuse(contender, reply.refusal("read " + lockPath));
    }
  }
}
