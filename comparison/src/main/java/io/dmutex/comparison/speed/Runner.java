package io.dmutex.comparison.speed;

import io.dmutex.comparison.subject.Locks;
import java.time.Duration;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;

/** One thread of a round, which acquires and releases until the time is up. */
final class Runner {
  final Histogram waits = Tally.newHistogram();
  final Histogram handOvers = Tally.newHistogram();

  /** The grants that were released in time, and when the last of them was. */
  long grants;

  long lastDoneAt;
  long overlaps;
  long mostOvertaken;

  private final Supplier<Locks.Named> next;
  private final CriticalSection section;
  private final long holdNanos;

  Runner(Supplier<Locks.Named> next, CriticalSection section, Duration hold) {
    this.next = next;
    this.section = section;
    this.holdNanos = hold.toNanos();
  }

  /** A wait that outlasts the deadline is still recorded, or starving a thread would look good. */
  void run(StartingGate gate, boolean leads, Duration time) throws InterruptedException {
    long startAt = gate.pass(next.get(), leads);
    long deadline = startAt + time.toNanos();
    long now = System.nanoTime();
    now = now - startAt > 0 ? now : startAt;
    do {
      boolean first = takeTurn(now);
      now = System.nanoTime();
      if (deadline - now > 0 || first) {
        grants++;
        lastDoneAt = now;
      }
    } while (deadline - now > 0);
  }

  /** Tells whether this was the section's first grant, which counts however late it comes. */
  private boolean takeTurn(long askedAt) throws InterruptedException {
    long entriesBefore = section.entries();
    Locks.Held held = next.get().acquire();
    long grantedAt = System.nanoTime();
    long entries = section.entries();
    if (!section.enter()) {
      overlaps++;
    } else if (section.changesHands(this)) {
      handOvers.recordValue(Math.max(0, grantedAt - section.leftAt()));
    }
    while (System.nanoTime() - grantedAt < holdNanos) {
      Thread.onSpinWait(); // A sleep this short would overshoot by half.
    }
    section.leave(this);
    held.release();
    waits.recordValue(Math.max(0, grantedAt - askedAt));
    mostOvertaken = Math.max(mostOvertaken, entries - entriesBefore);
    return entries == 0;
  }
}
