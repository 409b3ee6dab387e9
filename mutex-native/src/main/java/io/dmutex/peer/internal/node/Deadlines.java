package io.dmutex.peer.internal.node;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** When each of a few claims must be ended, by its id. */
final class Deadlines {
  private final Map<Long, Long> timeByClaim = new LinkedHashMap<>();

  /** Sets a claim's deadline, unless it has one. */
  void set(long claim, long time) {
    timeByClaim.putIfAbsent(claim, time);
  }

  void cancel(long claim) {
    timeByClaim.remove(claim);
  }

  /** Returns the claims whose time has come, and forgets them. */
  List<Long> takeDue(long now) {
    List<Long> due =
        timeByClaim.entrySet().stream()
            .filter(deadline -> deadline.getValue() - now <= 0)
            .map(Map.Entry::getKey)
            .toList();
    due.forEach(timeByClaim::remove);
    return due;
  }
}
