package io.dmutex.internal.lease.sim;

import io.dmutex.internal.lease.Hint;
import io.dmutex.internal.lease.Operation;
import io.dmutex.internal.lease.Status;
import io.dmutex.internal.lease.StoreRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A store's server, in memory: it does what {@link Operation} says, and can forget. */
final class SimulatedServer {
  /** A rule that a test takes away, to see that the simulation notices. */
  enum Flaw {
    NONE,
    NO_RESTART_WAIT,
    RESTORES_AT_ANY_TIME,
    BREAKING_FREES_AT_ONCE,
    A_HAND_OVER_IGNORES_THE_WAITERS_DEADLINE
  }

  /** An answer before it is sent. Its times are in nanoseconds from now. */
  record Answer(Status status, long number, long pollAfter, long waitLeft) {}

  /** A holder, whose number is its token, or a waiter, whose number is its ticket. */
  private record Entry(
      String id, Consumer<Hint> client, long number, long deadline, boolean broken) {
    Entry until(long newDeadline) {
      return new Entry(id, client, number, newDeadline, broken);
    }
  }

  private final Timeline time;
  private final long lease;
  private final Flaw flaw;
  private Map<String, Entry> holders = new TreeMap<>();
  private Map<String, Map<String, Entry>> queues = new TreeMap<>();
  private long lastToken;
  private long waitEnds;

  SimulatedServer(Timeline time, long lease, Flaw flaw) {
    this.time = time;
    this.lease = lease;
    this.flaw = flaw;
  }

  /**
   * Returns an action that takes the server back to its present data, as a restart or failover can.
   */
  Runnable snapshot() {
    Map<String, Entry> savedHolders = new TreeMap<>(holders);
    Map<String, Map<String, Entry>> savedQueues = copyOf(queues);
    return () -> {
      holders = new TreeMap<>(savedHolders);
      queues = copyOf(savedQueues);
      waitEnds = flaw == Flaw.NO_RESTART_WAIT ? 0 : time.now() + lease;
    };
  }

  /** Breaks the hold on a name, if there is one. */
  void revoke(String name) {
    Entry holder = holderOf(name);
    if (holder != null && flaw == Flaw.BREAKING_FREES_AT_ONCE) {
      holders.remove(name);
      handOver(name);
    } else if (holder != null) {
      holders.put(
          name, new Entry(holder.id(), holder.client(), holder.number(), holder.deadline(), true));
      holder.client().accept(new Hint(name, holder.id(), 0, 0));
    }
  }

  /** Tells whether anything that has not expired is stored. */
  boolean isEmpty() {
    return List.copyOf(holders.keySet()).stream().allMatch(name -> holderOf(name) == null)
        && queues.keySet().stream().allMatch(name -> queueOf(name).isEmpty());
  }

  Answer run(StoreRequest request, Consumer<Hint> client) {
    Operation operation = request.operation();
    String name = request.lock().name();
    Entry caller =
        new Entry(request.lock().id(), client, request.number(), time.now() + lease, false);
    if (operation.leaves()) {
      return answer(leave(name, caller.id()), 0);
    }
    if (operation.equals(Operation.RENEW) || operation.equals(Operation.RESTORE)) {
      return answer(renew(name, caller, operation.equals(Operation.RESTORE)), 0);
    }
    return acquire(name, caller, operation);
  }

  private Answer acquire(String name, Entry caller, Operation operation) {
    handOver(name);
    Map<String, Entry> queue = queueOf(name);
    Entry holder = holderOf(name);
    if (holder == null && !isPaused() && !operation.equals(Operation.POLL)) {
      holder = new Entry(caller.id(), caller.client(), draw(), caller.deadline(), false);
    }
    if (holder != null && holder.id().equals(caller.id()) && !holder.broken()) {
      holders.put(name, holder.until(caller.deadline()));
      return answer(Status.GRANTED, holder.number());
    }
    if (operation.equals(Operation.TRY)) {
      return answer(holder == null ? Status.PAUSED : Status.BUSY, 0);
    }
    Entry place = queue.get(caller.id());
    if (place == null && operation.equals(Operation.POLL)) {
      return answer(Status.GONE, 0);
    }
    long ticket = place == null ? draw() : place.number();
    queue.put(
        caller.id(), new Entry(caller.id(), caller.client(), ticket, caller.deadline(), false));
    if (holder == null) {
      return answer(Status.PAUSED, ticket);
    }
    boolean first = queue.keySet().iterator().next().equals(caller.id());
    return new Answer(
        Status.QUEUED, ticket, first ? holder.deadline() - time.now() + 1 : 0, waitLeft());
  }

  private Status renew(String name, Entry caller, boolean restore) {
    Entry holder = holderOf(name);
    boolean own = holder != null && holder.id().equals(caller.id());
    if (own && holder.broken()) {
      return Status.BROKEN;
    }
    boolean mayRestore =
        (isPaused() || flaw == Flaw.RESTORES_AT_ANY_TIME)
            && (holder == null
                || holder.number() < caller.number()
                || flaw == Flaw.RESTORES_AT_ANY_TIME);
    if ((own && holder.number() == caller.number()) || (restore && mayRestore)) {
      queueOf(name).remove(caller.id());
      holders.put(name, caller);
      return Status.DONE;
    }
    return Status.GONE;
  }

  private Status leave(String name, String id) {
    Entry holder = holderOf(name);
    boolean held = holder != null && holder.id().equals(id);
    if (held) {
      holders.remove(name);
    }
    queueOf(name).remove(id);
    handOver(name);
    return (held && !holder.broken()) || isPaused() ? Status.DONE : Status.GONE;
  }

  private void handOver(String name) {
    Entry first = queueOf(name).values().stream().findFirst().orElse(null);
    if (first != null && holderOf(name) == null && !isPaused()) {
      long deadline =
          flaw == Flaw.A_HAND_OVER_IGNORES_THE_WAITERS_DEADLINE
              ? time.now() + lease / 8
              : first.deadline();
      Entry holder = new Entry(first.id(), first.client(), draw(), deadline, false);
      queueOf(name).remove(first.id());
      holders.put(name, holder);
      first.client().accept(new Hint(name, first.id(), holder.number(), first.number()));
    }
  }

  private Entry holderOf(String name) {
    return holders.computeIfPresent(
        name, (key, held) -> held.deadline() > time.now() ? held : null);
  }

  private Map<String, Entry> queueOf(String name) {
    Map<String, Entry> queue = queues.computeIfAbsent(name, key -> new LinkedHashMap<>());
    queue.values().removeIf(waiter -> waiter.deadline() <= time.now());
    return queue;
  }

  /** Tokens come from the clock in the real stores, and so survive a loss of data. */
  private long draw() {
    return ++lastToken;
  }

  private boolean isPaused() {
    return waitLeft() > 0;
  }

  private long waitLeft() {
    return waitEnds - time.now();
  }

  private Answer answer(Status status, long number) {
    return new Answer(status, number, 0, waitLeft());
  }

  private static Map<String, Map<String, Entry>> copyOf(Map<String, Map<String, Entry>> queues) {
    Map<String, Map<String, Entry>> copy = new TreeMap<>();
    queues.forEach((name, queue) -> copy.put(name, new LinkedHashMap<>(queue)));
    return copy;
  }
}
