package io.dmutex.peer.internal.algorithm;

import io.dmutex.spi.Limits;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator's first-come queue for one name. The first waiter enters when the holders leave
 * room for it. With exclusive claims alone, that is when there is no holder.
 *
 * <p>The first waiter also becomes a holder if it continues a run, whose member sees to it that
 * they take turns: see {@link CentralPassing}.
 */
final class CentralQueue {
  private static final int NOBODY = -1;

  private record Waiter(int limit, boolean waits) {}

  /** Each with its limit. */
  private final Map<ClaimId, Integer> holders = new HashMap<>(2);

  private final Map<ClaimId, Waiter> waiters = new LinkedHashMap<>(2);
  private final Tally tally = new Tally();

  /** While there are holders: the member of them all, if they are all exclusive. */
  private int memberOfRun = NOBODY;

  void addWaiter(ClaimId id, int limit, boolean waits) {
    waiters.put(id, new Waiter(limit, waits));
  }

  void addHolder(ClaimId id, int limit) {
    boolean inRun = holders.isEmpty() ? limit == Limits.EXCLUSIVE : continuesRun(id, limit);
    memberOfRun = inRun ? id.member() : NOBODY;
    holders.put(id, limit);
    tally.add(limit);
  }

  /** Makes the first waiter a holder and returns it, if it may enter. */
  @Nullable ClaimId admitNext() {
    if (waiters.isEmpty()) {
      return null;
    }
    Map.Entry<ClaimId, Waiter> first = waiters.entrySet().iterator().next();
    ClaimId id = first.getKey();
    Waiter waiter = first.getValue();
    if (!tally.admits(waiter.limit()) && !(waiter.waits() && continuesRun(id, waiter.limit()))) {
      return null;
    }
    addHolder(id, waiter.limit());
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

  private boolean continuesRun(ClaimId id, int limit) {
    return id.member() == memberOfRun && limit == Limits.EXCLUSIVE;
  }
}
