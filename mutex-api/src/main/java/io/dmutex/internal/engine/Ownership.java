package io.dmutex.internal.engine;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A hold that belongs to a thread, and the count of that thread's entries into it.
 *
 * <p>Invariant: it is in the lock table while the thread has an entry, and its hold is kept while
 * there is an entry or a detached one.
 */
final class Ownership {
  private final LockTable table;
  private final Thread thread = Thread.currentThread();
  private final EngineHold hold;

  /** For each name, the calls of {@code lock()} that are not yet undone. Each is an entry too. */
  private final Map<String, Long> lockCounts = new HashMap<>(0);

  private long entries = 1;
  private long detached;

  /** The end of the work that runs under the hold on other threads. */
  private volatile @Nullable CompletableFuture<?> lentUntil;

  private Ownership(LockTable table, EngineHold hold) {
    this.table = table;
    this.hold = hold;
  }

  /** Makes the calling thread the owner of a new hold, with one entry. */
  static Ownership of(LockTable table, EngineHold hold) {
    Ownership ownership = new Ownership(table, hold);
    hold.names().forEach(name -> table.addOwner(name, ownership));
    return ownership;
  }

  Thread thread() {
    return thread;
  }

  EngineHold hold() {
    return hold;
  }

  /** Counts one more entry. False if another thread has just closed the last one. */
  synchronized boolean enter() {
    entries += entries > 0 ? 1 : 0;
    return entries > 0;
  }

  synchronized boolean hasSeveralEntries() {
    return entries > 1;
  }

  synchronized void lendUntil(CompletableFuture<?> end) {
    CompletableFuture<?> earlier = lentUntil;
    lentUntil = earlier == null || earlier.isDone() ? end : CompletableFuture.allOf(earlier, end);
  }

  /** Throws unless code on the thread may run under the hold now. */
  void checkReentry() {
    hold.ensureValid();
    CompletableFuture<?> end = lentUntil;
    if (end != null && !end.isDone()) {
      throw new IllegalStateException(
          "Asynchronous work is still running under %s, so this thread cannot re-enter it"
              .formatted(hold));
    }
  }

  /** Counts a {@code lock()} of one name. The thread must have an entry already. */
  synchronized void lock(String name) {
    lockCounts.merge(name, 1L, Long::sum);
    entries++;
  }

  synchronized boolean isLocked(String name) {
    return lockCounts.containsKey(name);
  }

  /** Counts an {@code unlock()} of one name, and tells whether to release the hold. */
  synchronized boolean unlock(String name) {
    lockCounts.computeIfPresent(name, (unused, count) -> count == 1 ? null : count - 1);
    return exit();
  }

  /** Ends one entry, and tells whether to release the hold. */
  synchronized boolean exit() {
    if (entries > 0 && --entries == 0) {
      hold.names().forEach(name -> table.removeOwner(name, this));
    }
    return entries == 0 && detached == 0;
  }

  /** Turns an entry into one that keeps the hold, but no longer lets the thread re-enter. */
  synchronized void detach() {
    detached++;
    exit();
  }

  /** Ends a detached entry, and tells whether to release the hold. */
  synchronized boolean exitDetached() {
    return --detached == 0 && entries == 0;
  }

  /** Ends every entry of a thread that has ended, and tells whether to release the hold. */
  synchronized boolean abandon() {
    entries = Math.min(entries, 1);
    return entries > 0 && exit();
  }
}
