package io.dmutex.zookeeper.internal.queue;

import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.NodeData;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.minhold.MinHoldView;
import io.dmutex.zookeeper.internal.queue.Entry.State;
import io.dmutex.zookeeper.internal.queue.ParentNodes.ParentNode;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Pipeline.Created;
import io.dmutex.zookeeper.internal.session.Reply;
import io.dmutex.zookeeper.internal.session.Session;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.jspecify.annotations.Nullable;

/** Gives each {@link Entry} of a lock exactly one node, which takes it from UNSENT to WAITING. */
final class NodeCreator {
  /** The server can sweep an empty parent just as it is used, but not this often in a row. */
  private static final int MAX_MISSING_PARENTS = 4;

  private final LockQueue queue;
  private final LockQueues queues;
  private final Session session;
  private final String path;
  private final ParentNode parent;
  private final Entries entries;
  private final PredecessorWatcher predecessors;
  private final MinHoldView minHolds;

  /** Set while the lock's sequence numbers are used up. No node is created until it is done. */
  private @Nullable SequenceReset sequenceReset;

  NodeCreator(LockQueue queue) {
    this.queue = queue;
    this.queues = queue.queues;
    this.session = queue.session;
    this.path = queue.path;
    this.parent = queue.parent;
    this.entries = queue.entries;
    this.predecessors = queue.predecessors;
    this.minHolds = queue.minHolds;
  }

  /** Creates the node of a new entry, now or as soon as that is possible. */
  void join(Entry entry) {
    Pipeline pipeline = session.pipeline();
    if (pipeline == null) {
      entry.listener.unreachable(session.problem());
    } else if (sequenceReset != null) {
      sequenceReset.tryNow(pipeline);
    } else {
      create(entry, pipeline);
    }
  }

  void createUnsent(Pipeline pipeline) {
    if (sequenceReset == null) {
      entries.unsent().forEach(entry -> create(entry, pipeline));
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
      queue.refuseWithoutNode(entry, noAcl);
      return;
    }
    entry.state = State.CREATING;
    queue.positions.followCreate(entry, pipeline);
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
      queue.refuseWithoutNode(
          entry, cause != null ? cause : reply.refusal("create a node in " + path));
    }
  }

  /** Settles a create whose reply was lost. The node is the session's with this entry's id. */
  void recoverCreate(Entry entry, @Nullable NodeName node, Pipeline pipeline) {
    if (node == null) {
      createAgain(entry, pipeline);
      return;
    }
    pipeline.stat(
        queue.pathOf(node),
        reply -> {
          if (reply.ok()) {
            minHolds.sawTime(reply.value().getCtime(), pipeline);
            created(entry, node, reply.value().getCzxid(), pipeline);
          } else if (reply.missing()) {
            createAgain(entry, pipeline);
          } else {
            enqueue(entry, node, 0);
            queue.refuse(entry, reply.refusal("read " + queue.pathOf(node)));
          }
          queue.advance();
        });
  }

  private void createAgain(Entry entry, Pipeline pipeline) {
    entry.state = State.UNSENT;
    if (entry.endCalled.isDone()) {
      queue.finish(entry);
    } else if (sequenceReset == null) {
      create(entry, pipeline);
    }
  }

  private void created(Entry entry, NodeName node, long czxid, Pipeline pipeline) {
    if (node.hasUsableSequence()) {
      enqueue(entry, node, czxid);
      queue.ownNodes.prepareForPass(entry, pipeline);
      return;
    }
    // Later nodes might sort before this one. Give it back, and have the numbers start again.
    pipeline.acl(
        queue.pathOf(node),
        acl ->
            sequenceReset =
                new SequenceReset(
                    path, czxid, acl.ok() ? acl.value() : List.of(), new ResetListener()));
    pipeline.delete(
        queue.pathOf(node),
        reply -> {
          if (reply.ok() || reply.missing()) {
            createAgain(entry, pipeline);
            trySequenceReset(pipeline);
          } else {
            enqueue(entry, node, czxid);
            queue.refuse(entry, reply.refusal("delete " + queue.pathOf(node)));
          }
        });
  }

  private void enqueue(Entry entry, NodeName node, long czxid) {
    entry.node = node;
    entry.czxid = czxid;
    entry.state = State.WAITING;
    entries.startWaiting(entry);
    // A listing may have shown it while its create was still unsettled.
    predecessors.nodes().remove(node);
    if (entry.endCalled.isDone()) {
      queue.leave(entry);
    }
  }

  void trySequenceReset(Pipeline pipeline) {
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
      for (Entry entry : entries.unsent()) {
        if (entry.request.waits()) {
          entry.listener.confirmed(session.validUntil());
        } else {
          queue.finish(entry);
          entry.listener.busy();
        }
      }
    }

    @Override
    public void refused(Throwable why) {
      entries.unsent().forEach(entry -> queue.refuseWithoutNode(entry, why));
    }
  }
}
