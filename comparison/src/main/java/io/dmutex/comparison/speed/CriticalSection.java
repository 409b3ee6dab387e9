package io.dmutex.comparison.speed;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The critical section of one name: it notices overlaps, and times hand-overs. */
final class CriticalSection {
  private final AtomicInteger inside = new AtomicInteger();
  private final AtomicLong entries = new AtomicLong();
  private final AtomicBoolean counted = new AtomicBoolean();
  private final int room;
  private volatile @Nullable Runner lastOut;
  private volatile long leftAt;

  /** Makes a section with room for so many. */
  CriticalSection(int room) {
    this.room = room;
  }

  /** Tells whether there was room for one who counts as so many. A writer takes all of it. */
  boolean enter(int weight) {
    entries.incrementAndGet();
    return inside.addAndGet(weight) <= room;
  }

  /** Called just before the release. */
  void leave(Runner runner, int weight) {
    lastOut = runner;
    leftAt = System.nanoTime();
    inside.addAndGet(-weight);
  }

  /** Returns true to its first caller alone. */
  boolean countsFirst() {
    return !counted.getAndSet(true);
  }

  long entries() {
    return entries.get();
  }

  /** Tells whether the latest holder was somebody else. */
  boolean changesHands(Runner next) {
    return lastOut != null && !next.equals(lastOut);
  }

  long leftAt() {
    return leftAt;
  }
}
