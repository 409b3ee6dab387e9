package io.dmutex.redis.internal.lock;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A client's open attempts, and which of them wait in a queue. */
final class Roster {
  private record Identity(String name, String id) {}

  private final Map<Identity, Contender> all = new HashMap<>();
  private final Map<String, Set<Contender>> waitersByName = new HashMap<>();
  private final Runnable onFirstWaiter;
  private volatile int leaving;

  Roster(Runnable onFirstWaiter) {
    this.onFirstWaiter = onFirstWaiter;
  }

  int size() {
    return all.size();
  }

  void add(Contender contender) {
    all.put(identityOf(contender), contender);
  }

  void remove(Contender contender) {
    all.remove(identityOf(contender));
    markNotWaiting(contender);
  }

  @Nullable Contender find(String name, String id) {
    return all.get(new Identity(name, id));
  }

  List<Contender> all() {
    return List.copyOf(all.values());
  }

  void markWaiting(Contender contender) {
    boolean first = waitersByName.isEmpty();
    waitersByName
        .computeIfAbsent(contender.attempt.name(), name -> new LinkedHashSet<>())
        .add(contender);
    if (first) {
      onFirstWaiter.run();
    }
  }

  void markNotWaiting(Contender contender) {
    waitersByName.computeIfPresent(
        contender.attempt.name(),
        (name, waiters) -> waiters.remove(contender) && waiters.isEmpty() ? null : waiters);
  }

  boolean hasWaiters() {
    return !waitersByName.isEmpty();
  }

  /** Returns this client's first waiter on each name; no other can be next. */
  List<Contender> firstWaiters() {
    return waitersByName.values().stream().map(waiters -> waiters.iterator().next()).toList();
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the loop writes.
  void countLeaving(int change) {
    leaving += change;
  }

  /** Tells, on any thread, whether an attempt that has ended is still leaving a slow server. */
  boolean hasStragglers() {
    return leaving > 0;
  }

  private static Identity identityOf(Contender contender) {
    return new Identity(contender.attempt.name(), contender.attempt.id());
  }
}
