package io.dmutex.peer.internal.algorithm;

import static io.dmutex.peer.internal.algorithm.Group.LEADER;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * The central coordinator: request, grant, release. The group's leader keeps a first-come queue for
 * each name in use, and the head of the queue holds the lock.
 *
 * <p>Invariant: only the head of a queue has been sent a {@link Grant}.
 */
public final class Central implements Algorithm {
  /** To the coordinator: queue this claim. */
  public record Request(String name, long claim, boolean waits) implements Message {}

  /** From the coordinator: enter. */
  public record Grant(long claim, long token) implements Message {}

  /** To the coordinator: this claim neither holds nor waits any more. */
  public record Release(String name, long claim) implements Message {}

  /** From the coordinator, to a claim that does not wait. */
  public record Busy(long claim) implements Message {}

  /** To a new coordinator: this claim already holds the lock. */
  public record Keep(String name, long claim) implements Message {}

  private record Entry(int member, long claim) {}

  private final Group group;
  private final Map<String, Set<Entry>> queues = new HashMap<>();

  Central(Group group) {
    this.group = group;
  }

  @Override
  public void keep(Claim claim) {
    group.send(LEADER, new Keep(claim.name(), claim.id()));
  }

  @Override
  public void request(Claim claim) {
    group.send(LEADER, new Request(claim.name(), claim.id(), claim.waits()));
  }

  @Override
  public void end(Claim claim) {
    group.send(LEADER, new Release(claim.name(), claim.id()));
  }

  @Override
  public void receive(int from, Message message) {
    if (message instanceof Request request) {
      enqueue(request.name(), new Entry(from, request.claim()), request.waits());
    } else if (message instanceof Release release) {
      dequeue(release.name(), new Entry(from, release.claim()));
    } else if (message instanceof Keep keep) {
      queue(keep.name()).add(new Entry(from, keep.claim()));
    } else if (message instanceof Grant grant) {
      group.grant(grant.claim(), grant.token());
    } else if (message instanceof Busy busy) {
      group.busy(busy.claim());
    }
  }

  private void enqueue(String name, Entry entry, boolean waits) {
    Set<Entry> queue = queue(name);
    queue.add(entry);
    if (queue.size() == 1) {
      grant(entry);
    } else if (!waits) {
      // A release is not acknowledged, so its caller may have returned while it is still under
      // way. Let it arrive before answering "busy".
      group.afterFlush(() -> turnDown(queue, entry));
    }
  }

  private void turnDown(Set<Entry> queue, Entry entry) {
    if (queue.contains(entry) && !head(queue).equals(entry)) {
      queue.remove(entry);
      group.send(entry.member(), new Busy(entry.claim()));
    }
  }

  private void dequeue(String name, Entry entry) {
    Set<Entry> queue = queues.get(name);
    if (queue == null) {
      return;
    }
    boolean held = head(queue).equals(entry);
    queue.remove(entry);
    if (queue.isEmpty()) {
      queues.remove(name);
    } else if (held) {
      grant(head(queue));
    }
  }

  private void grant(Entry entry) {
    group.send(entry.member(), new Grant(entry.claim(), group.fence().next()));
  }

  private Set<Entry> queue(String name) {
    return queues.computeIfAbsent(name, unused -> new LinkedHashSet<>(2));
  }

  private static Entry head(Set<Entry> queue) {
    return queue.iterator().next();
  }
}
