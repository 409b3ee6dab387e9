package io.dmutex.peer.internal.algorithm;

import io.dmutex.spi.Limits;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Counts the holders of one name by their {@linkplain Limits limits}. */
final class Tally {
  private final NavigableMap<Integer, Integer> countByLimit = new TreeMap<>();
  private int total;

  void add(int limit) {
    change(limit, 1);
  }

  /** May come before its {@link #add}, as long as nobody asks {@link #admits} in between. */
  void remove(int limit) {
    change(limit, -1);
  }

  boolean isEmpty() {
    return countByLimit.isEmpty();
  }

  /** Tells whether there is room for one more holder, with that limit. */
  boolean admits(int limit) {
    return Limits.admits(limit, total, isEmpty() ? Limits.SHARED : countByLimit.firstKey());
  }

  private void change(int limit, int by) {
    total += by;
    countByLimit.merge(limit, by, (count, more) -> count + more == 0 ? null : count + more);
  }
}
