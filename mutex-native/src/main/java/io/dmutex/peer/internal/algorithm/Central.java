package io.dmutex.peer.internal.algorithm;

import static io.dmutex.peer.internal.algorithm.Group.LEADER;

import java.util.HashMap;
import java.util.Map;

/**
 * The central coordinator: request, grant, release. The group's leader keeps a first-come queue for
 * each name in use, and grants the lock to the first waiter when it is free. {@link CentralQueue}
 * says what "free" means for shared holds and permits, and {@link CentralPassing} saves the round
 * trip between two waiters of one member.
 *
 * <p>Invariant: only the holders in a queue have been sent a {@link Grant}.
 */
public final class Central implements Algorithm {
  /** To the coordinator: queue this claim. */
  public record Request(String name, long claim, boolean waits, int limit) implements Message {}

  /** From the coordinator: enter. */
  public record Grant(long claim, long token) implements Message {}

  /** To the coordinator: this claim neither holds nor waits any more. */
  public record Release(String name, long claim) implements Message {}

  /** From the coordinator, to a claim that does not wait. */
  public record Busy(long claim) implements Message {}

  /** To a new coordinator: this claim already holds the lock. */
  public record Keep(String name, long claim, int limit) implements Message {}

  private final Group group;
  private final Map<String, CentralQueue> queues = new HashMap<>();

  Central(Group group) {
    this.group = group;
  }

  @Override
  public void keep(Claim claim) {
    group.send(LEADER, new Keep(claim.name(), claim.id(), claim.limit()));
  }

  @Override
  public void request(Claim claim) {
    group.send(LEADER, new Request(claim.name(), claim.id(), claim.waits(), claim.limit()));
  }

  @Override
  public void end(Claim claim) {
    group.send(LEADER, new Release(claim.name(), claim.id()));
  }

  @Override
  public void receive(int from, Message message) {
    if (message instanceof Request request) {
      enqueue(request, new ClaimId(from, request.claim()));
    } else if (message instanceof Release release) {
      dequeue(release.name(), new ClaimId(from, release.claim()));
    } else if (message instanceof Keep keep) {
      queue(keep.name()).addHolder(new ClaimId(from, keep.claim()), keep.limit());
    } else if (message instanceof Grant grant) {
      group.grant(grant.claim(), grant.token());
    } else if (message instanceof Busy busy) {
      group.busy(busy.claim());
    }
  }

  private void enqueue(Request request, ClaimId id) {
    CentralQueue queue = queue(request.name());
    queue.addWaiter(id, request.limit(), request.waits());
    grantWhileFree(queue);
    if (!request.waits() && queue.isWaiting(id)) {
      // A release is not acknowledged, so its caller may have returned while it is still under
      // way. Let it arrive before answering "busy".
      group.afterFlush(() -> turnDown(request.name(), queue, id));
    }
  }

  private void turnDown(String name, CentralQueue queue, ClaimId id) {
    if (queue.isWaiting(id)) {
      group.send(id.member(), new Busy(id.claim()));
      dequeue(name, id);
    }
  }

  private void dequeue(String name, ClaimId id) {
    CentralQueue queue = queue(name);
    queue.remove(id);
    grantWhileFree(queue);
    if (queue.isEmpty()) {
      queues.remove(name);
    }
  }

  private void grantWhileFree(CentralQueue queue) {
    for (ClaimId next; (next = queue.admitNext()) != null; ) {
      group.send(next.member(), new Grant(next.claim(), group.fence().next()));
    }
  }

  private CentralQueue queue(String name) {
    return queues.computeIfAbsent(name, unused -> new CentralQueue());
  }
}
