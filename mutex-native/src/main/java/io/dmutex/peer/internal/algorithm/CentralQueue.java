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

  // Each claim with its limit.
  private final Map<ClaimId, Integer> holders = new HashMap<>(2);
  private final Map<ClaimId, Integer> waiters = new LinkedHashMap<>(2);
  private final Tally tally = new Tally();

  void addWaiter(ClaimId id, int limit) {
    waiters.put(id, limit);
  }

  void addHolder(ClaimId id, int limit) {
    holders.put(id, limit);
    tally.add(limit);
  }

  /** Makes the first waiter a holder and returns it, if it may enter. */
  @Nullable ClaimId admitNext() {
    if (waiters.isEmpty()) {
      return null;
    }
    Map.Entry<ClaimId, Integer> first = waiters.entrySet().iterator().next();
    ClaimId id = first.getKey();
    if (!tally.admits(first.getValue())) {
      return null;
    }
    addHolder(id, first.getValue());
    waiters.remove(id);
    return id;
  }

  void remove(ClaimId id) {
    waiters.remove(id);
    Integer limit = holders.remove(id);
    if (limit != null) {
      tally.remove(limit);
    }
  }

  boolean isWaiting(ClaimId id) {
    return waiters.containsKey(id);
  }

  boolean isEmpty() {
    return holders.isEmpty() && waiters.isEmpty();
  }
}
