package io.dmutex.internal.lease.sim;

import java.util.ArrayDeque;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;

/** True time, in nanoseconds from zero, and what is due to happen. No process can read it. */
final class Timeline {
  private final NavigableMap<Long, Queue<Runnable>> due = new TreeMap<>();
  private long now;

  long now() {
    return now;
  }

  /** Actions that are due together run in the order given. */
  void after(long nanos, Runnable action) {
    due.computeIfAbsent(now + Math.max(0, nanos), time -> new ArrayDeque<>()).add(action);
  }

  void advance(long nanos) {
    long end = now + nanos;
    while (!due.isEmpty() && due.firstKey() <= end) {
      now = due.firstKey();
      due.pollFirstEntry().getValue().forEach(Runnable::run);
    }
    now = end;
  }
}
