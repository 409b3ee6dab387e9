package io.dmutex.internal.lease;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A client's open attempts, which of them wait in a queue, and those that are leaving. */
final class AttemptTable {
  private record Identity(String name, String id) {}

  private final Map<Identity, LeaseAttempt> all = new LinkedHashMap<>();
  private final Map<Identity, LeaseAttempt> leaving = new HashMap<>();
  private final Map<String, Set<LeaseAttempt>> queuedByName = new HashMap<>();

  int size() {
    return all.size();
  }

  void add(LeaseAttempt attempt) {
    all.put(identityOf(attempt), attempt);
  }

  void beginLeaving(LeaseAttempt attempt) {
    Identity identity = identityOf(attempt);
    all.remove(identity);
    leaving.put(identity, attempt);
    setQueued(attempt, false);
  }

  void remove(LeaseAttempt attempt) {
    leaving.remove(identityOf(attempt));
  }

  /** Completes when those that are leaving now have left. */
  CompletableFuture<Void> whenLeft() {
    return CompletableFuture.allOf(
        leaving.values().stream().map(LeaseAttempt::ending).toArray(CompletableFuture<?>[]::new));
  }

  @Nullable LeaseAttempt findLeaving(String name, String id) {
    return leaving.get(new Identity(name, id));
  }

  @Nullable LeaseAttempt find(String name, String id) {
    return all.get(new Identity(name, id));
  }

  List<LeaseAttempt> all() {
    return List.copyOf(all.values());
  }

  void setQueued(LeaseAttempt attempt, boolean queued) {
    String name = attempt.request.name();
    if (queued) {
      queuedByName.computeIfAbsent(name, unused -> new LinkedHashSet<>()).add(attempt);
    } else {
      queuedByName.computeIfPresent(
          name, (unused, waiters) -> waiters.remove(attempt) && waiters.isEmpty() ? null : waiters);
    }
  }

  boolean hasWaiters() {
    return !queuedByName.isEmpty();
  }

  /** Returns this client's first waiter on each name; no other can be next. */
  List<LeaseAttempt> firstWaiters() {
    return queuedByName.values().stream().map(waiters -> waiters.iterator().next()).toList();
  }

  Optional<LeaseAttempt> firstWaiter(String name) {
    return Optional.ofNullable(queuedByName.get(name)).map(waiters -> waiters.iterator().next());
  }

  private static Identity identityOf(LeaseAttempt attempt) {
    return new Identity(attempt.request.name(), attempt.request.id());
  }
}
