package io.dmutex.comparison.speed;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The critical section of one name: it notices overlaps, and times hand-overs. */
final class CriticalSection {
  private final AtomicInteger inside = new AtomicInteger();
  private final AtomicLong entries = new AtomicLong();
  private volatile @Nullable Runner lastOut;
  private volatile long leftAt;

  /** Tells whether the section was empty. */
  boolean enter() {
    entries.incrementAndGet();
    return inside.incrementAndGet() == 1;
  }

  /** Called just before the release. */
  void leave(Runner runner) {
    lastOut = runner;
    leftAt = System.nanoTime();
    inside.decrementAndGet();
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
