package io.dmutex.peer.internal.view;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The other side of {@link QuorumLease}: the processes whose heartbeats this member has
 * acknowledged within the last lease, and whose holds may therefore be valid. An <em>outsider</em>
 * is one of them that is not in the present view. This member vouches for a view only when it has
 * no outsider.
 */
final class Promises {
  /** Stands for the promises made before a restart. There is no disk, so they may be to anyone. */
  private static final long FORGOTTEN = 0;

  private final LeaseTiming lease;
  private final Map<Long, Long> untilByIncarnation = new HashMap<>();
  private final Set<Long> insiders = new HashSet<>();

  Promises(LeaseTiming lease, long now) {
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
    view.members().forEach(member -> insiders.add(member.incarnation()));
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
   * Notes that the view has opened, which proves that no outsider has a quorum lease. Forgotten
   * promises now matter only for its members, so a rolling restart need not wait them out.
   */
  void viewOpened(long now) {
    if (untilByIncarnation.remove(FORGOTTEN) != null) {
      insiders.forEach(incarnation -> make(incarnation, now));
    }
  }
}
