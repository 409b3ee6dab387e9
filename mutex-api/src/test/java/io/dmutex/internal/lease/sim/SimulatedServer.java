package io.dmutex.internal.lease.sim;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.internal.lease.Hint;
import io.dmutex.internal.lease.Operation;
import io.dmutex.internal.lease.Status;
import io.dmutex.internal.lease.StoreRequest;
import io.dmutex.spi.Limits;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A store's server, in memory: it does what {@link Operation} says, and can forget. */
final class SimulatedServer {
  /** An answer before it is sent. Its times are in nanoseconds from now. */
  record Answer(Status status, long number, long pollAfter, String behind, long waitLeft) {}

  private record Caller(String id, int limit, Consumer<Hint> client) {
    boolean isOfSameClientAs(Caller other) {
      return client.equals(other.client);
    }
  }

  /**
   * A holder, whose number is its token, or a waiter, whose number is its ticket.
   *
   * @param deadline the end of its lease; 0 once it has been released
   * @param minEnd the end of its minimum; 0 if none has been recorded
   */
  private record Entry(Caller caller, long number, long deadline, long minEnd, boolean broken) {
    Entry(Caller caller, long number, long deadline) {
      this(caller, number, deadline, 0, false);
    }

    long end() {
      return Math.max(deadline, minEnd);
    }
  }

  private final Timeline time;
  private final long lease;
  private final Flaw flaw;

  /** By name, and then by id in the order of arrival. */
  private Map<String, Map<String, Entry>> holders = new TreeMap<>();

  private Map<String, Map<String, Entry>> queues = new TreeMap<>();
  private final Map<String, Long> grantTimes = new HashMap<>();
  private long lastToken;
  private long forgotAt;
  private long waitEnds;

  /** How often it has heard that a client passed a lock on. */
  int passes;

  SimulatedServer(Timeline time, long lease, Flaw flaw) {
    this.time = time;
    this.lease = lease;
    this.flaw = flaw;
  }

  /**
   * Returns an action that takes the server back to its present data, as a restart or failover can.
   */
  Runnable snapshot() {
    Map<String, Map<String, Entry>> savedHolders = copyOf(holders);
    Map<String, Map<String, Entry>> savedQueues = copyOf(queues);
    return () -> {
      holders = copyOf(savedHolders);
      queues = copyOf(savedQueues);
      forgotAt = time.now();
      waitEnds = flaw == Flaw.NO_RESTART_WAIT ? 0 : time.now() + lease;
    };
  }

  List<String> holdIds(String name) {
    return List.copyOf(living(holders, name).keySet());
  }

  /** Returns when a token was handed over. Any other is the time at which it was drawn. */
  long grantedAt(String name, long token) {
    return grantTimes.getOrDefault(name + token, token);
  }

  boolean isBroken(String name, String id) {
    Entry hold = living(holders, name).get(id);
    return hold != null && hold.broken();
  }

  boolean hasWaiters(String name) {
    return !living(queues, name).isEmpty();
  }

  /** Breaks one of a name's holds. */
  void revoke(String name, String id) {
    Map<String, Entry> held = living(holders, name);
    Entry hold = held.get(id);
    if (flaw == Flaw.BREAKING_FREES_AT_ONCE) {
      held.remove(id);
    } else {
      long minEnd = flaw == Flaw.BREAKING_KEEPS_THE_MINIMUM ? hold.minEnd() : 0;
      held.put(id, new Entry(hold.caller(), hold.number(), hold.deadline(), minEnd, true));
      hold.caller().client().accept(new Hint(name, id, 0, 0));
    }
    handOver(name);
  }

  Answer run(StoreRequest request, Consumer<Hint> client) {
    Operation operation = request.operation();
    String name = request.lock().name();
    Caller caller = new Caller(request.lock().id(), request.lock().limit(), client);
    long minimum = MILLISECONDS.toNanos(request.minHoldLeftMillis());
    if (operation.equals(Operation.PASS)) {
      return answer(pass(name, caller, request.number(), request.passedFrom()), 0);
    }
    if (operation.equals(Operation.LEAVE)) {
      inherit(name, caller, request.number());
    }
    if (operation.leaves()) {
      boolean keepsMinimum = operation.equals(Operation.RELEASE);
      if (keepsMinimum && minimum > 0) {
        restore(name, caller, request.number(), minimum);
      }
      return answer(leave(name, caller.id(), keepsMinimum), 0);
    }
    if (operation.equals(Operation.RENEW)) {
      return answer(renew(name, caller.id(), request.number(), minimum), 0);
    }
    if (operation.equals(Operation.RESTORE)) {
      return answer(restore(name, caller, request.number(), minimum), 0);
    }
    return acquire(name, caller, operation, minimum);
  }

  private Answer acquire(String name, Caller caller, Operation operation, long minimum) {
    handOver(name);
    Map<String, Entry> queue = living(queues, name);
    Map<String, Entry> held = living(holders, name);
    boolean hasRoom = hasRoom(held.values(), caller.limit());
    if (hasRoom && queue.isEmpty() && !isPaused() && !operation.equals(Operation.POLL)) {
      held.putIfAbsent(caller.id(), new Entry(caller, draw(), time.now() + lease));
    }
    Entry own = held.get(caller.id());
    if (own != null) {
      return answer(extend(name, own, minimum) ? Status.GRANTED : Status.BROKEN, own.number());
    }
    boolean paused = hasRoom && isPaused();
    if (operation.equals(Operation.TRY)) {
      return answer(paused ? Status.PAUSED : Status.BUSY, 0);
    }
    Entry place = queue.get(caller.id());
    if (place == null && operation.equals(Operation.POLL)) {
      return answer(Status.GONE, 0);
    }
    long ticket = place == null ? draw() : place.number();
    queue.put(caller.id(), new Entry(caller, ticket, time.now() + lease));
    if (paused) {
      return answer(Status.PAUSED, ticket);
    }
    boolean first = queue.keySet().iterator().next().equals(caller.id());
    long nextEnd = held.values().stream().mapToLong(Entry::end).min().orElseThrow();
    Caller ahead =
        Stream.concat(held.values().stream(), queue.values().stream())
            .map(Entry::caller)
            .takeWhile(other -> !other.id().equals(caller.id()))
            .reduce((earlier, later) -> later)
            .orElseThrow();
    String behind = ahead.isOfSameClientAs(caller) ? ahead.id() : "";
    return new Answer(
        Status.QUEUED, ticket, first ? nextEnd - time.now() + 1 : 0, behind, waitLeft());
  }

  private Status pass(String name, Caller heir, long token, String fromId) {
    passes++;
    if (flaw == Flaw.A_PASS_IS_A_RELEASE) {
      living(queues, name).remove(heir.id());
      return leave(name, fromId, false);
    }
    inherit(name, heir, token);
    living(queues, name).remove(heir.id());
    boolean holds = living(holders, name).containsKey(heir.id());
    return holds || isPaused() ? Status.DONE : Status.GONE;
  }

  private void inherit(String name, Caller heir, long token) {
    Map<String, Entry> held = living(holders, name);
    boolean found =
        held.values()
            .removeIf(
                hold ->
                    hold.caller().limit() == Limits.EXCLUSIVE
                        && hold.caller().isOfSameClientAs(heir)
                        && hold.minEnd() == 0
                        && (hold.number() < token
                            || (token > 0 && flaw == Flaw.A_LATE_PASS_TAKES_THE_LOCK_BACK)));
    if (found) {
      held.put(heir.id(), new Entry(heir, token, time.now() + lease));
      living(queues, name).values().removeIf(place -> place.number() <= token);
    }
  }

  /** Gives a hold a whole lease, unless it has been released, and tells whether it is unbroken. */
  private boolean extend(String name, Entry hold, long minimum) {
    if (!hold.broken() && hold.deadline() != 0) {
      long minEnd = hold.minEnd() == 0 && minimum > 0 ? time.now() + minimum : hold.minEnd();
      Entry extended = new Entry(hold.caller(), hold.number(), time.now() + lease, minEnd, false);
      living(holders, name).put(hold.caller().id(), extended);
    }
    return !hold.broken();
  }

  private Status renew(String name, String id, long token, long minimum) {
    Entry own = living(holders, name).get(id);
    if (own == null || (own.number() != token && !own.broken())) {
      return Status.GONE;
    }
    boolean forgetsMinimum =
        flaw == Flaw.A_RENEWAL_RECORDS_NO_MINIMUM
            || (flaw == Flaw.RESTORES_WITHOUT_THE_MINIMUM && token < waitEnds);
    return extend(name, own, forgetsMinimum ? 0 : minimum) ? Status.DONE : Status.BROKEN;
  }

  private Status restore(String name, Caller caller, long token, long minimum) {
    if (caller.limit() == Limits.EXCLUSIVE && minimum == 0) {
      inherit(name, caller, token);
    }
    Status status = renew(name, caller.id(), token, minimum);
    Map<String, Entry> held = living(holders, name);
    List<Entry> rivals =
        held.values().stream()
            .filter(other -> Math.min(other.caller().limit(), caller.limit()) == Limits.EXCLUSIVE)
            .toList();
    boolean mayRestore = isPaused() && rivals.stream().allMatch(other -> other.number() < token);
    if (status != Status.GONE || !(mayRestore || flaw == Flaw.RESTORES_AT_ANY_TIME)) {
      return status;
    }
    living(queues, name).remove(caller.id());
    held.values().removeAll(rivals);
    held.put(caller.id(), new Entry(caller, token, time.now() + lease));
    return renew(name, caller.id(), token, minimum);
  }

  private Status leave(String name, String id, boolean keepsMinimum) {
    Map<String, Entry> held = living(holders, name);
    Entry own = held.remove(id);
    if (own != null && flaw == Flaw.ONE_READER_LEAVES_FOR_ALL) {
      held.values().removeIf(other -> other.caller().limit() == Limits.SHARED);
    }
    boolean stays =
        keepsMinimum
            ? flaw != Flaw.A_RELEASE_ENDS_THE_MINIMUM
            : flaw == Flaw.A_WITHDRAWAL_KEEPS_THE_MINIMUM
                || flaw == Flaw.BREAKING_KEEPS_THE_MINIMUM;
    if (own != null && stays) {
      held.put(id, new Entry(own.caller(), own.number(), 0, own.minEnd(), own.broken()));
    }
    living(queues, name).remove(id);
    boolean isBound =
        own != null && own.caller().limit() == Limits.EXCLUSIVE && own.number() >= forgotAt;
    handOver(name, isBound ? own.number() : 0);
    return (own != null && !own.broken()) || isPaused() ? Status.DONE : Status.GONE;
  }

  private void handOver(String name) {
    handOver(name, 0);
  }

  /** Given a bound for the name's earlier tokens, it uses tickets as tokens. */
  private void handOver(String name, long bound) {
    Map<String, Entry> queue = living(queues, name);
    Map<String, Entry> held = living(holders, name);
    for (Entry first : List.copyOf(queue.values())) {
      Caller waiter = first.caller();
      if (isPaused() || !hasRoom(held.values(), waiter.limit())) {
        return;
      }
      long deadline =
          flaw == Flaw.A_HAND_OVER_IGNORES_THE_WAITERS_DEADLINE
              ? time.now() + lease / 8
              : first.deadline();
      boolean usesTicket = bound > 0 && waiter.limit() == Limits.EXCLUSIVE;
      long token = usesTicket ? Math.max(first.number(), bound + 1) : draw();
      lastToken = Math.max(lastToken, token);
      grantTimes.put(name + token, time.now());
      queue.remove(waiter.id());
      held.put(waiter.id(), new Entry(waiter, token, deadline));
      waiter.client().accept(new Hint(name, waiter.id(), token, first.number()));
    }
  }

  private boolean hasRoom(Collection<Entry> held, int limit) {
    int least = held.stream().mapToInt(hold -> hold.caller().limit()).min().orElse(Limits.SHARED);
    boolean permits = Limits.isPermit(limit) && Limits.isPermit(least);
    if (flaw == Flaw.A_READER_JOINS_A_WRITER && limit == Limits.SHARED) {
      return !Limits.isPermit(least) || Limits.admits(limit, held.size(), least);
    }
    if (flaw == Flaw.THE_LARGER_COUNT_WINS && permits) {
      return held.size() < Math.max(limit, least);
    }
    int uncounted = flaw == Flaw.ONE_PERMIT_TOO_MANY && permits ? 1 : 0;
    return Limits.admits(limit, held.size() - uncounted, least);
  }

  private Map<String, Entry> living(Map<String, Map<String, Entry>> byName, String name) {
    Map<String, Entry> entries = byName.computeIfAbsent(name, key -> new LinkedHashMap<>());
    entries.values().removeIf(entry -> entry.end() <= time.now());
    return entries;
  }

  /** Tokens come from the clock, as in the real stores, and so survive a loss of data. */
  private long draw() {
    lastToken = Math.max(lastToken + 1, time.now());
    return lastToken;
  }

  private boolean isPaused() {
    return waitLeft() > 0;
  }

  private long waitLeft() {
    return waitEnds - time.now();
  }

  private Answer answer(Status status, long number) {
    return new Answer(status, number, 0, "", waitLeft());
  }

  private static Map<String, Map<String, Entry>> copyOf(Map<String, Map<String, Entry>> byName) {
    Map<String, Map<String, Entry>> copy = new TreeMap<>();
    byName.forEach((name, entries) -> copy.put(name, new LinkedHashMap<>(entries)));
    return copy;
  }
}
