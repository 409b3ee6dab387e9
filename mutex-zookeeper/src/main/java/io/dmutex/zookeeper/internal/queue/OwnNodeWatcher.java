package io.dmutex.zookeeper.internal.queue;

import io.dmutex.zookeeper.internal.format.NodeData;
import io.dmutex.zookeeper.internal.queue.Entry.State;
import io.dmutex.zookeeper.internal.queue.Entry.Watch;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Pipeline.Content;
import io.dmutex.zookeeper.internal.session.Reply;

/** Watches this client's own nodes on one lock, to notice that one was revoked or deleted. */
final class OwnNodeWatcher {
  private final LockQueue queue;
  private final Entries entries;

  OwnNodeWatcher(LockQueue queue) {
    this.queue = queue;
    this.entries = queue.entries;
  }

  void watch(Entry entry, Pipeline pipeline) {
    if (entry.watch == Watch.NONE) {
      entry.watch = Watch.ASKED;
      pipeline.watch(queue.pathOf(entry.node()), reply -> watchAnswered(entry, reply));
    }
  }

  void prepareForPass(Entry entry, Pipeline pipeline) {
    if (entries.awaitsPass(entry)) {
      watch(entry, pipeline);
    }
  }

  /** Reads and watches our nodes that can have been revoked: those that may hold by now. */
  void watchRevocable(Pipeline pipeline) {
    for (Entry entry : entries.queued.values()) {
      if (entry.state != State.LEAVING) {
        watch(entry, pipeline);
        if (entry.request.isExclusive()) {
          return;
        }
      }
    }
  }

  private void watchAnswered(Entry entry, Reply<Content> reply) {
    if (entry.state != State.WAITING && entry.state != State.HOLDING) {
      return;
    }
    if (reply.ok()) {
      entry.watch = Watch.SET;
      if (NodeData.isRevoked(reply.value().data())) {
        queue.revoked(entry);
      }
    } else if (reply.missing()) {
      queue.nodeDeleted(entry);
    } else if (entry.state == State.WAITING) {
      queue.refuse(entry, reply.refusal("watch " + queue.pathOf(entry.node())));
    } else {
      entry.listener.lost("it is not authorized to watch its own node");
    }
    queue.advance();
  }
}
