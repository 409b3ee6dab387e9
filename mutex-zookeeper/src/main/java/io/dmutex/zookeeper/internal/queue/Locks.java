package io.dmutex.zookeeper.internal.queue;

import io.dmutex.spi.Attempt;
import io.dmutex.spi.Ticket;
import io.dmutex.spi.Ticket.Ending;
import io.dmutex.zookeeper.internal.connection.Link;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Every lock that this client holds or wants. It routes the session's events to their queues. */
public final class Locks implements Session.Listener {
  private final Link link;
  private final Layout layout;
  private final Session session;
  private final Parents parents;
  private final Limits limits;
  private final Map<String, LockQueue> queues = new HashMap<>();
  private Runnable onIdle = () -> {};

  /** Creates a client's empty set of locks. */
  public Locks(Link link, Layout layout, Session session) {
    this.link = link;
    this.layout = layout;
    this.session = session;
    this.parents = new Parents(link, layout);
    this.limits = new Limits(link);
  }

  /** Queues an attempt. For any thread. */
  public Ticket request(Attempt attempt) {
    Contender contender = new Contender(attempt);
    String path = layout.pathOf(attempt.name());
    session.serial().execute(() -> admit(contender, path));
    return () -> {
      CompletableFuture<Ending> ending = new CompletableFuture<>();
      session.serial().execute(() -> end(contender, ending));
      return ending;
    };
  }

  /**
   * Removes the idle nodes that this client created.
   *
   * @param tidied runs when that is done, or at once if there is no connection
   * @param idle runs when the last attempt's node is gone, which an outage can put off
   */
  public void close(Runnable tidied, Runnable idle) {
    onIdle = idle;
    Pipeline pipeline = session.pipeline();
    if (pipeline == null) {
      tidied.run();
    } else {
      parents.removeAllIdle(pipeline);
      pipeline.sync(tidied);
    }
    if (queues.isEmpty()) {
      idle.run();
    }
  }

  @Override
  public boolean isBusy() {
    return !queues.isEmpty();
  }

  @Override
  public void resumed(Pipeline pipeline, List<String> ephemerals) {
    // The server's paths begin with the chroot.
    Map<String, Map<String, NodeName>> nodesByLock = new HashMap<>();
    for (String path : ephemerals) {
      NodeName node = new NodeName(Layout.lastPartOf(path));
      nodesByLock
          .computeIfAbsent(Layout.lastPartOf(Layout.parentOf(path)), unused -> new HashMap<>())
          .put(node.attemptId(), node);
    }
    new HashMap<>(queues)
        .forEach(
            (path, queue) ->
                queue.resume(
                    pipeline, nodesByLock.getOrDefault(Layout.lastPartOf(path), Map.of())));
  }

  @Override
  public void suspended() {
    Throwable problem = session.problem();
    eachQueue(queue -> queue.contenders().forEach(each -> each.attempt.unreachable(problem)));
  }

  @Override
  public void ended(String reason) {
    eachQueue(queue -> queue.sessionEnded(reason));
  }

  @Override
  public void leaseShortened() {
    eachQueue(queue -> queue.revokeHold("the server that it reconnected to shortened its lease"));
  }

  @Override
  public void beat(Pipeline pipeline) {
    parents.beat(pipeline);
    eachQueue(queue -> queue.beat(pipeline));
  }

  @Override
  public void confirmed() {
    eachQueue(LockQueue::confirmed);
  }

  @Override
  public void watchEnded(String path, boolean deleted) {
    LockQueue queue = queues.get(Layout.parentOf(path));
    if (queue != null) {
      queue.watchEnded(new NodeName(Layout.lastPartOf(path)), deleted);
    }
  }

  Link link() {
    return link;
  }

  Session session() {
    return session;
  }

  Limits limits() {
    return limits;
  }

  /** Forgets a queue that has no contenders left. */
  void retire(String path, Parents.Parent parent) {
    queues.remove(path);
    parents.giveBack(parent, session.pipeline());
    if (queues.isEmpty()) {
      onIdle.run();
    }
  }

  private void admit(Contender contender, String path) {
    if (limits.reserve(path, contender.attempt.id())) {
      queues
          .computeIfAbsent(path, unused -> new LockQueue(this, path, parents.take(path, isBusy())))
          .admit(contender);
    } else {
      contender.attempt.refused(Limits.sessionFull());
    }
  }

  private void end(Contender contender, CompletableFuture<Ending> ending) {
    contender.ending = ending;
    if (contender.queue == null) {
      ending.complete(contender.endingWithoutNode());
    } else {
      contender.queue.end(contender);
    }
  }

  private void eachQueue(Consumer<LockQueue> action) {
    List.copyOf(queues.values()).forEach(action);
  }
}
