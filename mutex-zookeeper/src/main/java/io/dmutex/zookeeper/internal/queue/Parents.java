package io.dmutex.zookeeper.internal.queue;

import io.dmutex.MutexUnavailableException;
import io.dmutex.zookeeper.internal.connection.Link;
import io.dmutex.zookeeper.internal.format.Layout;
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
 * Creates and removes the nodes above the attempts' own.
 *
 * <p>A lock's node is created in the same round trip as the first attempt's, unless the name was
 * used a moment ago. The server sweeps empty containers, but only some 10,000 a minute, so the
 * client removes those that it created itself.
 */
final class Parents {
  private static final int MOST_IDLE = 1_024;
  private static final long IDLE_NANOS = Duration.ofSeconds(1).toNanos();

  /** How long an empty node is taken to be there still. A wrong guess costs a round trip. */
  private static final long UNSWEPT_NANOS = Duration.ofMillis(50).toNanos();

  private static final byte[] NO_DATA = new byte[0];

  private final Link link;
  private final Layout layout;
  private final Map<String, Parent> idle = new LinkedHashMap<>();
  private boolean rootExpected;
  private long anyLeftAt = System.nanoTime();

  Parents(Link link, Layout layout) {
    this.link = link;
    this.layout = layout;
  }

  /** Returns what is known of a lock's node, for as long as the name is in use. */
  Parent take(String path, boolean othersInUse) {
    long now = System.nanoTime();
    rootExpected &= othersInUse || now - anyLeftAt < UNSWEPT_NANOS;
    Parent known = idle.remove(path);
    if (known == null) {
      return new Parent(path);
    }
    known.expected &= now - known.leftAt < UNSWEPT_NANOS;
    return known;
  }

  void giveBack(Parent parent, @Nullable Pipeline pipeline) {
    if (parent.expected || parent.createdAs != 0) {
      idle.put(parent.path, parent);
    }
    if (pipeline != null && idle.size() > MOST_IDLE) {
      removeIdle(pipeline, IDLE_NANOS);
    }
  }

  void beat(Pipeline pipeline) {
    removeIdle(pipeline, IDLE_NANOS);
  }

  void removeAllIdle(Pipeline pipeline) {
    removeIdle(pipeline, 0);
  }

  private void removeIdle(Pipeline pipeline, long idleNanos) {
    long now = System.nanoTime();
    for (Iterator<Parent> oldestFirst = idle.values().iterator(); oldestFirst.hasNext(); ) {
      Parent parent = oldestFirst.next();
      if (now - parent.leftAt < idleNanos && idle.size() <= MOST_IDLE) {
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
  final class Parent {
    private final String path;
    private boolean expected;
    private long leftAt = System.nanoTime();
    private @Nullable MutexUnavailableException obstacle;

    /** Its {@code czxid} if we created it, or else zero. */
    private long createdAs;

    private Parent(String path) {
      this.path = path;
    }

    /** Creates whatever may be missing, ahead of the caller's next request. */
    void ensure(Pipeline pipeline) {
      if (expected) {
        return;
      }
      if (!rootExpected) {
        CreateMode mode = link.keepsRoot() ? CreateMode.PERSISTENT : CreateMode.CONTAINER;
        for (String above : layout.pathsDownToRoot()) {
          pipeline.create(above, NO_DATA, link.aclFor(above), mode, reply -> note(above, reply));
        }
        rootExpected = true;
      }
      pipeline.create(
          path,
          NO_DATA,
          link.aclFor(path),
          CreateMode.CONTAINER,
          reply -> {
            note(path, reply);
            if (reply.ok()) {
              createdAs = reply.value().stat().getCzxid();
            }
          });
      expected = true;
    }

    /** Notes that one of its children is being deleted, which may leave it empty. */
    void childLeaves() {
      leftAt = System.nanoTime();
      anyLeftAt = leftAt;
    }

    /** Notes that the node, and perhaps the root, may not be there. */
    void doubt() {
      expected = false;
      rootExpected = false;
    }

    /** Gives up our claim if someone else has replaced the node. */
    void seen(Stat stat) {
      if (stat.getCzxid() != createdAs) {
        createdAs = 0;
      }
    }

    /** Says why the node could not be created, if the server gave a reason. */
    @Nullable MutexUnavailableException obstacle() {
      return obstacle;
    }

    private void note(String created, Reply<?> reply) {
      if (reply.ok() || reply.code() == Code.NODEEXISTS) {
        obstacle = null;
      } else if (!reply.missing()) {
        obstacle = reply.refusal("create " + created);
      }
    }
  }
}
