package io.dmutex.internal.engine;

import io.dmutex.internal.concurrent.Scheduler;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The time before a client closes, in which work under a lock may finish and no other begins. */
final class Drain {
  /** Polling keeps this rare state off the path of every release. */
  private static final long POLL = Duration.ofMillis(20).toNanos();

  private final LockTable table;
  private final Scheduler timer;
  private volatile boolean begun;

  Drain(LockTable table, Scheduler timer) {
    this.table = table;
    this.timer = timer;
  }

  /** Fails the waiters, and returns a future for the end of the last open hold. */
  CompletableFuture<Void> begin() {
    begun = true;
    Set<Thread> holding = holdingThreads();
    table.waiters().stream()
        .map(Claim::acquisition)
        .filter(acquisition -> !holding.contains(acquisition.caller()))
        .forEach(Acquisition::cancel);
    CompletableFuture<Void> drained = new CompletableFuture<>();
    watch(drained);
    return drained;
  }

  boolean hasBegun() {
    return begun;
  }

  /** A thread that has a hold may need further locks to finish its work. */
  boolean admits(Acquisition wanted) {
    return !begun || holdingThreads().contains(wanted.caller());
  }

  /** Returns the threads that have acquired a valid hold, or own one as a leader's does. */
  private Set<Thread> holdingThreads() {
    Stream<Thread> owners =
        table.owners().stream().filter(owner -> owner.hold().isValid()).map(Ownership::thread);
    return Stream.concat(holders().map(Acquisition::caller).filter(Objects::nonNull), owners)
        .collect(Collectors.toCollection(HashSet::new));
  }

  private void watch(CompletableFuture<Void> drained) {
    if (holders().findAny().isPresent()) {
      timer.after(POLL, () -> watch(drained));
    } else {
      drained.complete(null);
    }
  }

  private Stream<Acquisition> holders() {
    return table.grants().stream().map(Claim::acquisition).filter(Acquisition::isHolding);
  }
}
