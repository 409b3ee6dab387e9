package io.dmutex.peer.internal.algorithm;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator's first-come queue for one name. The first waiter enters when the holders leave
 * room for it. With exclusive claims alone, that is when there is no holder.
 */
final class CentralQueue {
  /** A member's claim. */
  record Entry(int member, long claim) {}

  // Each entry with its limit.
  private final Map<Entry, Integer> holders = new HashMap<>(2);
  private final Map<Entry, Integer> waiters = new LinkedHashMap<>(2);
  private final Tally tally = new Tally();

  void addWaiter(Entry entry, int limit) {
    waiters.put(entry, limit);
  }

  void addHolder(Entry entry, int limit) {
    holders.put(entry, limit);
    tally.add(limit);
  }

  /** Makes the first waiter a holder and returns it, if it may enter. */
  @Nullable Entry admitNext() {
    if (waiters.isEmpty()) {
      return null;
    }
    Map.Entry<Entry, Integer> first = waiters.entrySet().iterator().next();
    Entry entry = first.getKey();
    if (!tally.admits(first.getValue())) {
      return null;
    }
    addHolder(entry, first.getValue());
    waiters.remove(entry);
    return entry;
  }

  void remove(Entry entry) {
    waiters.remove(entry);
    Integer limit = holders.remove(entry);
    if (limit != null) {
      tally.remove(limit);
    }
  }

  boolean isWaiting(Entry entry) {
    return waiters.containsKey(entry);
  }

  boolean isEmpty() {
    return holders.isEmpty() && waiters.isEmpty();
  }
}
