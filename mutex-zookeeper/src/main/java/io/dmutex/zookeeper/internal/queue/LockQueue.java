package io.dmutex.zookeeper.internal.queue;

import io.dmutex.spi.Ticket.Ending;
import io.dmutex.zookeeper.internal.format.NodeData;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.queue.Contender.State;
import io.dmutex.zookeeper.internal.queue.Contender.Watch;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Reply;
import io.dmutex.zookeeper.internal.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This client's contenders for one lock. A contender holds once every node that a listing showed
 * ahead of it is gone and its own is still there. Only the first of the waiters looks ahead, so the
 * rest cost the server nothing but their nodes.
 */
final class LockQueue {
  private static final Logger LOG = LoggerFactory.getLogger(LockQueue.class);

  private final Locks locks;
  private final Session session;
  private final String path;
  private final Parents.Parent parent;
  private final Survey survey;
  private final Entrance entrance;
  private final NavigableMap<NodeName, Contender> placed = new TreeMap<>();
  private final NavigableMap<NodeName, Contender> waiting = new TreeMap<>();

  /** Null while no waiter has been listed. */
  private @Nullable Lookout lookout;

  LockQueue(Locks locks, String path, Parents.Parent parent) {
    this.locks = locks;
    this.session = locks.session();
    this.path = path;
    this.parent = parent;
    this.survey = new Survey(this, path);
    this.entrance = new Entrance(locks, this, survey, path, parent);
  }

  String pathOf(NodeName node) {
    return path + "/" + node;
  }

  List<Contender> contenders() {
    List<Contender> all = new ArrayList<>(placed.values());
    all.addAll(entrance.contenders());
    return all;
  }

  void admit(Contender contender) {
    contender.queue = this;
    entrance.admit(contender);
  }

  /** Withdraws or releases. A node that is on its way is deleted when it arrives. */
  void end(Contender contender) {
    if (contender.state == State.UNSENT) {
      finish(contender);
    } else if (contender.state != State.CREATING) {
      leave(contender);
      advance();
    }
  }

  /** Takes in a contender that now has its node. */
  void placed(Contender contender, NodeName node, long czxid) {
    entrance.forget(contender);
    contender.node = node;
    contender.token = czxid;
    contender.state = State.WAITING;
    placed.put(node, contender);
    waiting.put(node, contender);
    if (contender.ending != null) {
      leave(contender);
    }
  }

  @Nullable Contender firstWaiter() {
    return waiting.isEmpty() ? null : waiting.firstEntry().getValue();
  }

  /** Takes a listing. Replies keep their order, so every placed node was created before it. */
  void listed(Set<NodeName> nodes) {
    for (Contender contender : List.copyOf(placed.values())) {
      contender.listed = nodes.remove(contender.node());
      if (!contender.listed) {
        foundDeleted(contender);
      }
    }
    if (lookout == null && !nodes.isEmpty()) {
      lookout = new Lookout(path, this);
    }
    if (lookout != null) {
      lookout.listed(nodes);
    }
    advance(/* justListed= */ true);
    if (waiting.size() > 1) {
      List.copyOf(waiting.tailMap(waiting.firstKey(), false).values()).forEach(this::foundBehind);
    }
  }

  /** Tells a contender that someone else is ahead of it. */
  void foundBehind(Contender contender) {
    if (!contender.attempt.waits()) {
      leave(contender);
      contender.attempt.busy();
    } else if (!contender.hasWaited) {
      contender.hasWaited = true;
      contender.attempt.confirmed(session.validUntil());
    }
  }

  void foundDeleted(Contender contender) {
    lose(contender, "its node was deleted from outside");
  }

  /** Takes the first waiter as far as what is known allows. */
  void advance() {
    advance(/* justListed= */ false);
  }

  void watchEnded(NodeName node, boolean deleted) {
    Contender own = placed.get(node);
    if (own == null) {
      if (lookout != null) {
        lookout.watchEnded(node, deleted);
      }
    } else if (!deleted) {
      own.watch = Watch.NONE;
    } else if (!own.deleteInFlight) {
      foundDeleted(own);
    }
    advance();
  }

  void beat(Pipeline pipeline) {
    entrance.beat(pipeline);
    for (Contender contender : placed.values()) {
      if (contender.state == State.LEAVING) {
        delete(contender, pipeline);
      } else if (contender.state == State.HOLDING) {
        // Neither is worth a request for a hold that ends before its first heartbeat.
        if (contender.needsStamp) {
          contender.needsStamp = false;
          pipeline.writeUnchanged(
              pathOf(contender.node()), NodeData.of(contender.attempt.holder()));
        }
        watchOwnNode(contender, pipeline);
      }
    }
  }

  void confirmed() {
    for (Contender contender : placed.values()) {
      if (contender.state == State.HOLDING
          || (contender.state == State.WAITING && contender.hasWaited)) {
        contender.attempt.confirmed(session.validUntil());
      }
    }
    advance();
  }

  /** Starts again on a new connection, given the session's nodes here by attempt id. */
  void resume(Pipeline pipeline, Map<String, NodeName> nodes) {
    lookout = null;
    survey.reset();
    for (Contender contender : contenders()) {
      contender.watch = Watch.NONE;
      contender.listed = false;
      contender.awaitsCount = false;
      contender.releaseWasHeldUp |= contender.state == State.LEAVING;
      contender.deleteInFlight = false;
      if (contender.node != null && !nodes.containsKey(contender.attempt.id())) {
        foundDeleted(contender);
      }
    }
    entrance.resume(pipeline, nodes);
    advance();
  }

  /** Gives up every node of a session that is over. */
  void sessionEnded(String reason) {
    lookout = null;
    survey.reset();
    parent.doubt();
    for (Contender contender : contenders()) {
      contender.releaseWasHeldUp |= contender.state == State.LEAVING;
      if (contender.state != State.UNSENT) {
        lose(contender, reason);
      }
    }
  }

  /** Tells a holder that it has lost the lock. Its node stays until the engine ends it. */
  void revokeHold(String reason) {
    for (Contender contender : placed.values()) {
      if (contender.state == State.HOLDING) {
        contender.attempt.lost(reason);
      }
    }
  }

  void refuse(Contender contender, Throwable why) {
    leave(contender);
    contender.attempt.refused(why);
    advance();
  }

  /** Forgets a contender that has no node. */
  void finish(Contender contender) {
    finish(contender, contender.endingWithoutNode());
  }

  private void advance(boolean justListed) {
    Pipeline pipeline = session.pipeline();
    if (pipeline == null) {
      return;
    }
    while (!waiting.isEmpty()) {
      Contender first = waiting.firstEntry().getValue();
      if (!first.listed) {
        survey.listFor(first, pipeline);
        return;
      }
      Contender ownAhead = placed.firstEntry().getValue();
      boolean othersAhead = lookout != null && lookout.seesAnyoneAhead(first.node());
      if (othersAhead || ownAhead.state == State.HOLDING) {
        foundBehind(first);
      } else if (ownAhead.equals(first)
          && (justListed || first.watch == Watch.SET)
          && session.isValidForAGrant()) {
        grant(first);
      }
      if (first.state == State.WAITING) {
        // Events keep their order, so the deletion of its own node is seen before any later one.
        watchOwnNode(first, pipeline);
        if (lookout != null) {
          lookout.follow(first.node(), pipeline);
        }
        return;
      }
    }
    stopLooking();
  }

  private void grant(Contender contender) {
    waiting.remove(contender.node());
    contender.state = State.HOLDING;
    contender.wasGranted = true;
    contender.needsStamp = contender.hasWaited;
    contender.attempt.granted(contender.token, session.validUntil());
  }

  private void watchOwnNode(Contender contender, Pipeline pipeline) {
    if (contender.watch == Watch.NONE) {
      contender.watch = Watch.ASKED;
      pipeline.watch(pathOf(contender.node()), reply -> ownWatchAnswered(contender, reply));
    }
  }

  private void ownWatchAnswered(Contender contender, Reply<?> reply) {
    if (contender.state != State.WAITING && contender.state != State.HOLDING) {
      return;
    }
    if (reply.ok()) {
      contender.watch = Watch.SET;
    } else if (reply.missing()) {
      foundDeleted(contender);
    } else if (contender.state == State.WAITING) {
      refuse(contender, reply.refusal("watch " + pathOf(contender.node())));
    } else {
      contender.attempt.lost("it is not authorized to watch its own node");
    }
    advance();
  }

  private void leave(Contender contender) {
    waiting.remove(contender.node());
    contender.state = State.LEAVING;
    Pipeline pipeline = session.pipeline();
    if (pipeline != null) {
      delete(contender, pipeline);
    }
  }

  private void delete(Contender contender, Pipeline pipeline) {
    if (contender.deleteInFlight) {
      return;
    }
    contender.deleteInFlight = true;
    parent.childLeaves();
    String nodePath = pathOf(contender.node());
    pipeline.deleteSoon(
        nodePath,
        reply -> {
          contender.deleteInFlight = false;
          if (reply.ok() || reply.missing()) {
            finish(contender, reply.ok() ? Ending.ENDED : contender.endingWithoutNode());
            advance();
          } else if (!contender.releaseWasHeldUp) {
            contender.releaseWasHeldUp = true;
            LOG.warn("{}; trying on", reply.refusal("delete " + nodePath).getMessage());
          }
        });
  }

  private void lose(Contender contender, String reason) {
    boolean wanted = contender.state != State.LEAVING && contender.ending == null;
    finish(contender);
    if (wanted) {
      contender.attempt.lost(reason);
    }
  }

  private void finish(Contender contender, Ending ending) {
    if (contender.state == State.DONE) {
      return;
    }
    contender.state = State.DONE;
    contender.queue = null;
    entrance.forget(contender);
    if (contender.node != null) {
      placed.remove(contender.node);
      waiting.remove(contender.node);
    }
    locks.limits().release(path, contender.attempt.id());
    if (placed.isEmpty() && entrance.isEmpty()) {
      stopLooking();
      locks.retire(path, parent);
    }
    if (contender.ending != null) {
      contender.ending.complete(ending);
    }
  }

  private void stopLooking() {
    Pipeline pipeline = session.pipeline();
    if (lookout != null && pipeline != null) {
      lookout.stop(pipeline);
    }
    lookout = null;
  }
}
