package io.dmutex.internal.engine;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A hold that belongs to a thread, and the count of that thread's entries into it. Each entry has
 * the limit of its own form, so that a writer who also reads can give up either first.
 *
 * <p>Invariant: it is in the lock table while the thread has an entry, and its hold is kept while
 * there is an entry or a detached one.
 */
final class Ownership {
  private record Locked(String name, int limit) {}

  private final LockTable table;
  private final Thread thread = Thread.currentThread();
  private final EngineHold hold;

  /** The calls of {@code lock()} that are not yet undone. Each is an entry too. */
  private final Map<Locked, Long> lockCounts = new HashMap<>(0);

  private final NavigableMap<Integer, Long> entriesByLimit = new TreeMap<>();
  private long detached;

  /** The end of the work that runs under the hold on other threads. */
  private volatile @Nullable CompletableFuture<?> lentUntil;

  private Ownership(LockTable table, EngineHold hold) {
    this.table = table;
    this.hold = hold;
  }

  /** Makes the calling thread the owner of a new hold, with one entry. */
  static Ownership of(LockTable table, EngineHold hold, int limit) {
    Ownership ownership = new Ownership(table, hold);
    ownership.entriesByLimit.put(limit, 1L);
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
  synchronized boolean enter(int limit) {
    if (entriesByLimit.isEmpty()) {
      return false;
    }
    entriesByLimit.merge(limit, 1L, Long::sum);
    return true;
  }

  /** Tells whether the thread has an entry that admits no more holders than that. */
  synchronized boolean covers(int limit) {
    return entriesByLimit.floorKey(limit) != null;
  }

  synchronized boolean hasEntries() {
    return !entriesByLimit.isEmpty();
  }

  synchronized boolean hasSeveralEntries() {
    return entriesByLimit.values().stream().mapToLong(Long::longValue).sum() > 1;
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
  synchronized void lock(String name, int limit) {
    lockCounts.merge(new Locked(name, limit), 1L, Long::sum);
    enter(limit);
  }

  synchronized boolean isLocked(String name, int limit) {
    return lockCounts.containsKey(new Locked(name, limit));
  }

  /** Counts an {@code unlock()} of one name, and tells whether to release the hold. */
  synchronized boolean unlock(String name, int limit) {
    countDown(lockCounts, new Locked(name, limit));
    return exit(limit);
  }

  /** Ends one entry, and tells whether to release the hold. */
  synchronized boolean exit(int limit) {
    countDown(entriesByLimit, limit);
    return leaveTableIfUnused();
  }

  /** Turns an entry into one that keeps the hold, but no longer lets the thread re-enter. */
  synchronized void detach(int limit) {
    detached++;
    exit(limit);
  }

  /** Ends a detached entry, and tells whether to release the hold. */
  synchronized boolean exitDetached() {
    return --detached == 0 && !hasEntries();
  }

  /** Ends every entry of a thread that has ended, and tells whether to release the hold. */
  synchronized boolean abandon() {
    boolean hadEntries = hasEntries();
    entriesByLimit.clear();
    return leaveTableIfUnused() && hadEntries;
  }

  private boolean leaveTableIfUnused() {
    if (hasEntries()) {
      return false;
    }
    hold.names().forEach(name -> table.removeOwner(name, this));
    return detached == 0;
  }

  private static <K> void countDown(Map<K, Long> counts, K key) {
    counts.computeIfPresent(key, (unused, count) -> count == 1 ? null : count - 1);
  }
}
