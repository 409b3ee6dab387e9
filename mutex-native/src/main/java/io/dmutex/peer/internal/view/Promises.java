package io.dmutex.peer.internal.view;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The other side of {@link Standing}: whose holds may still rest on this member's word. It vouches
 * for a view only when all of those are in it.
 */
final class Promises {
  /** Stands for whomever an earlier run of this process acknowledged, since there is no disk. */
  private static final long FORGOTTEN = 0;

  private final Lease lease;
  private final Map<Long, Long> untilByIncarnation = new HashMap<>();
  private final Set<Long> insiders = new HashSet<>();

  Promises(Lease lease, long now) {
    this.lease = lease;
    make(FORGOTTEN, now);
  }

  void make(long incarnation, long now) {
    untilByIncarnation.put(incarnation, now + lease.length());
  }

  void cancel(long incarnation) {
    untilByIncarnation.remove(incarnation);
  }

  void enterView(View view, long now) {
    untilByIncarnation.values().removeIf(until -> until - now <= 0);
    insiders.clear();
    view.seats().forEach(seat -> insiders.add(seat.incarnation()));
  }

  boolean bindsToAnOutsider(long now) {
    for (Map.Entry<Long, Long> promise : untilByIncarnation.entrySet()) {
      if (promise.getValue() - now > 0 && !insiders.contains(promise.getKey())) {
        return true;
      }
    }
    return false;
  }

  /**
   * Notes that the view has opened, which proves that no outsider has standing. Forgotten promises
   * now matter only for its members, so a rolling restart need not wait them out.
   */
  void viewOpened(long now) {
    if (untilByIncarnation.remove(FORGOTTEN) != null) {
      insiders.forEach(incarnation -> make(incarnation, now));
    }
  }
}
