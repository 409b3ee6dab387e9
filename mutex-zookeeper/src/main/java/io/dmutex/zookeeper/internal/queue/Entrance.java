package io.dmutex.zookeeper.internal.queue;

import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.NodeData;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.queue.Contender.State;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Pipeline.Created;
import io.dmutex.zookeeper.internal.session.Reply;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.zookeeper.CreateMode;
import org.jspecify.annotations.Nullable;

/** Gets each of a lock's contenders exactly one node, through lost replies and missing parents. */
final class Entrance implements Renumbering.Outcome {
  /** A parent can be swept just as it is used, but not this often in a row. */
  private static final int MOST_MISSES = 4;

  private final Locks locks;
  private final LockQueue queue;
  private final Survey survey;
  private final String lockPath;
  private final Parents.Parent parent;
  private final Set<Contender> entering = new LinkedHashSet<>(2);
  private @Nullable Renumbering renumbering;

  Entrance(Locks locks, LockQueue queue, Survey survey, String lockPath, Parents.Parent parent) {
    this.locks = locks;
    this.queue = queue;
    this.survey = survey;
    this.lockPath = lockPath;
    this.parent = parent;
  }

  List<Contender> contenders() {
    return List.copyOf(entering);
  }

  boolean isEmpty() {
    return entering.isEmpty();
  }

  void admit(Contender contender) {
    entering.add(contender);
    Pipeline pipeline = locks.session().pipeline();
    if (pipeline == null) {
      contender.attempt.unreachable(locks.session().problem());
    } else if (renumbering != null) {
      renumbering.tryNow(pipeline, this);
    } else {
      create(contender, pipeline);
    }
  }

  void forget(Contender contender) {
    entering.remove(contender);
  }

  void beat(Pipeline pipeline) {
    if (renumbering != null) {
      renumbering.tryNow(pipeline, this);
    }
  }

  /** Settles the creates whose replies were lost, given the session's nodes by attempt id. */
  void resume(Pipeline pipeline, Map<String, NodeName> nodes) {
    for (Contender contender : contenders()) {
      NodeName node = nodes.get(contender.attempt.id());
      if (node == null) {
        createAgain(contender, pipeline);
        continue;
      }
      pipeline.stat(
          queue.pathOf(node),
          reply -> {
            if (reply.ok()) {
              arrived(contender, node, reply.value().getCzxid(), pipeline);
            } else if (reply.missing()) {
              createAgain(contender, pipeline);
            } else {
              queue.placed(contender, node, 0);
              queue.refuse(contender, reply.refusal("read " + queue.pathOf(node)));
            }
            queue.advance();
          });
    }
  }

  @Override
  public void renumbered() {
    Pipeline pipeline = locks.session().pipeline();
    renumbering = null;
    parent.doubt();
    if (pipeline != null) {
      unsent().forEach(contender -> create(contender, pipeline));
    }
  }

  @Override
  public void draining() {
    for (Contender contender : unsent()) {
      if (contender.attempt.waits()) {
        contender.attempt.confirmed(locks.session().validUntil());
      } else {
        queue.finish(contender);
        contender.attempt.busy();
      }
    }
  }

  @Override
  public void impossible(Throwable why) {
    unsent().forEach(contender -> refuse(contender, why));
  }

  private List<Contender> unsent() {
    return entering.stream().filter(contender -> contender.state == State.UNSENT).toList();
  }

  private void create(Contender contender, Pipeline pipeline) {
    String prefix = lockPath + "/" + NodeName.prefixFor(contender.attempt.id());
    long sentAt = System.nanoTime();
    try {
      parent.ensure(pipeline);
      pipeline.create(
          prefix,
          NodeData.of(contender.attempt.holder()),
          locks.link().aclFor(prefix),
          CreateMode.EPHEMERAL_SEQUENTIAL,
          reply -> createAnswered(contender, sentAt, reply, pipeline));
    } catch (IllegalStateException noAcl) {
      refuse(contender, noAcl);
      return;
    }
    contender.state = State.CREATING;
    contender.awaitsCount = true;
    pipeline.stat(
        lockPath,
        count -> {
          if (count.ok()) {
            parent.seen(count.value());
          }
          survey.counted(contender, count, pipeline);
        });
  }

  private void createAnswered(
      Contender contender, long sentAt, Reply<Created> reply, Pipeline pipeline) {
    if (reply.ok()) {
      locks.session().wrote(sentAt);
      NodeName node = new NodeName(Layout.lastPartOf(reply.value().path()));
      arrived(contender, node, reply.value().stat().getCzxid(), pipeline);
    } else if (reply.missing() && ++contender.misses < MOST_MISSES) {
      parent.doubt();
      createAgain(contender, pipeline);
    } else {
      Throwable obstacle = reply.missing() ? parent.obstacle() : null;
      refuse(
          contender, obstacle != null ? obstacle : reply.refusal("create a node in " + lockPath));
    }
  }

  private void createAgain(Contender contender, Pipeline pipeline) {
    contender.state = State.UNSENT;
    if (contender.ending != null) {
      queue.finish(contender);
    } else if (renumbering == null) {
      create(contender, pipeline);
    }
  }

  private void arrived(Contender contender, NodeName node, long czxid, Pipeline pipeline) {
    if (node.hasUsableSequence()) {
      queue.placed(contender, node, czxid);
      return;
    }
    String path = queue.pathOf(node);
    pipeline.acl(
        path,
        acl -> renumbering = new Renumbering(lockPath, czxid, acl.ok() ? acl.value() : List.of()));
    pipeline.delete(
        path,
        reply -> {
          if (reply.ok() || reply.missing()) {
            createAgain(contender, pipeline);
            beat(pipeline);
          } else {
            queue.placed(contender, node, czxid);
            queue.refuse(contender, reply.refusal("delete " + path));
          }
        });
  }

  private void refuse(Contender contender, Throwable why) {
    queue.finish(contender);
    contender.attempt.refused(why);
  }
}
