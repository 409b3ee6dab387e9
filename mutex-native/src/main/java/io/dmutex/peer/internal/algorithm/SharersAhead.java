package io.dmutex.peer.internal.algorithm;

import io.dmutex.peer.internal.algorithm.RicartAgrawala.Stamp;
import io.dmutex.spi.Limits;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * The sharers of one name at all members, waiting or inside, as one member of {@link
 * RicartAgrawalaSharing} knows them. It counts those that are ahead of that member's first waiter.
 */
final class SharersAhead {

  private record Sharer(ClaimId id, Stamp stamp, int limit) {}

  private final Map<ClaimId, Sharer> all = new HashMap<>(2);
  private final NavigableMap<Stamp, Sharer> behind = new TreeMap<>(RicartAgrawala.EARLIER);
  private final Tally ahead = new Tally();
  private final Set<ClaimId> permitsOutside = new HashSet<>(2);
  private final Set<ClaimId> permitsOutsideAndAhead = new HashSet<>(2);

  void addRequest(ClaimId id, Stamp stamp, int limit) {
    Sharer sharer = new Sharer(id, stamp, limit);
    all.put(id, sharer);
    behind.put(stamp, sharer);
    if (Limits.isPermit(limit)) {
      permitsOutside.add(id);
    }
  }

  /** Adds a hold from an earlier group, which is ahead of every request. */
  void addKept(ClaimId id, int limit) {
    all.put(id, new Sharer(id, new Stamp(0, id.member()), limit));
    ahead.add(limit);
  }

  void noteEntry(ClaimId id) {
    permitsOutside.remove(id);
    permitsOutsideAndAhead.remove(id);
  }

  void remove(ClaimId id) {
    noteEntry(id);
    Sharer sharer = all.remove(id);
    if (sharer != null && behind.remove(sharer.stamp()) == null) {
      ahead.remove(sharer.limit());
    }
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  /** Counts the sharers before a stamp, which is no earlier than in the last call. */
  void countUpTo(Stamp stamp) {
    Map<Stamp, Sharer> earlier = behind.headMap(stamp);
    for (Sharer sharer : earlier.values()) {
      ahead.add(sharer.limit());
      if (permitsOutside.remove(sharer.id())) {
        permitsOutsideAndAhead.add(sharer.id());
      }
    }
    earlier.clear();
  }

  boolean leaveRoomFor(int limit) {
    return ahead.admits(limit);
  }

  boolean haveAllPermitsEntered() {
    return permitsOutsideAndAhead.isEmpty();
  }
}
