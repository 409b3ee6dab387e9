package io.dmutex.zookeeper.internal.queue;

import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.concurrent.Clock;
import io.dmutex.zookeeper.internal.connection.CuratorClient;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Reply;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * Creates and removes the locks' nodes, the parents of their queues. The root is there as long as
 * its marker is.
 *
 * <p>A lock's node is created in the same round trip as the first attempt's, unless the name was
 * used a moment ago. The server sweeps empty containers, but only some 10,000 a minute, so the
 * client removes those that it created itself.
 */
final class ParentNodes {
  private static final int MAX_IDLE = 1_024;
  private static final long IDLE_NANOS = Duration.ofSeconds(1).toNanos();

  /** How long an empty node is taken to be there still. A wrong guess costs a round trip. */
  private static final long UNSWEPT_NANOS = Duration.ofMillis(50).toNanos();

  private static final byte[] NO_DATA = new byte[0];

  private final CuratorClient client;
  private final Clock clock;
  private final Map<String, ParentNode> idle = new LinkedHashMap<>();

  ParentNodes(CuratorClient client, Clock clock) {
    this.clock = clock;
    this.client = client;
  }

  /** Returns what is known of a lock's node, for as long as the name is in use. */
  ParentNode take(String path) {
    long now = clock.now();
    ParentNode known = idle.remove(path);
    if (known == null) {
      return new ParentNode(path);
    }
    known.expected &= now - known.leftAt < UNSWEPT_NANOS;
    return known;
  }

  void giveBack(ParentNode parent, @Nullable Pipeline pipeline) {
    if (parent.expected || parent.createdAs != 0) {
      idle.put(parent.path, parent);
    }
    if (pipeline != null && idle.size() > MAX_IDLE) {
      removeIdle(pipeline, IDLE_NANOS);
    }
  }

  void heartbeat(Pipeline pipeline) {
    removeIdle(pipeline, IDLE_NANOS);
  }

  void removeAllIdle(Pipeline pipeline) {
    removeIdle(pipeline, 0);
  }

  private void removeIdle(Pipeline pipeline, long idleNanos) {
    long now = clock.now();
    for (Iterator<ParentNode> oldestFirst = idle.values().iterator(); oldestFirst.hasNext(); ) {
      ParentNode parent = oldestFirst.next();
      if (now - parent.leftAt < idleNanos && idle.size() <= MAX_IDLE) {
        return;
      }
      oldestFirst.remove();
      if (parent.createdAs != 0) {
        // This fails if others are using the node, and the server sweeps it after them.
        pipeline.deleteUnchanged(parent.path, reply -> {});
      }
    }
  }

  /** One lock's node. */
  final class ParentNode {
    private final String path;

    /** It is believed to exist, so an attempt need not create it. */
    private boolean expected;

    private long leftAt = clock.now();
    private @Nullable MutexUnavailableException createFailure;

    /** Its {@code czxid} if we created it, or else zero. */
    private long createdAs;

    /** How many children it had when they were last counted. */
    private int children;

    private ParentNode(String path) {
      this.path = path;
    }

    /** Creates the node if it may be missing, ahead of the caller's next request. */
    void ensureExists(Pipeline pipeline) {
      if (expected) {
        return;
      }
      pipeline.create(
          path,
          NO_DATA,
          client.aclFor(path),
          CreateMode.CONTAINER,
          reply -> {
            note(reply);
            if (reply.ok()) {
              createdAs = reply.value().stat().getCzxid();
            }
          });
      expected = true;
    }

    /** Notes that one of its children is being deleted, which may leave it empty. */
    void childLeaves() {
      leftAt = clock.now();
    }

    /** Notes that the node may not be there. */
    void mayBeMissing() {
      expected = false;
    }

    /** Returns the length of its queue at the last count, or zero. It is only a hint. */
    int lastCount() {
      return children;
    }

    /**
     * Notes a count, and if someone else has replaced the node, which is then not ours to remove.
     */
    void seen(Stat stat) {
      children = stat.getNumChildren();
      if (stat.getCzxid() != createdAs) {
        createdAs = 0;
      }
    }

    /** Says why the node could not be created, if the server gave a reason. */
    @Nullable MutexUnavailableException createFailure() {
      return createFailure;
    }

    private void note(Reply<?> reply) {
      if (reply.ok() || reply.code() == Code.NODEEXISTS) {
        createFailure = null;
      } else if (!reply.missing()) {
        createFailure = reply.refusal("create " + path);
      }
    }
  }
}
