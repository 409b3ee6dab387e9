package io.dmutex.comparison.speed;

import io.dmutex.comparison.subject.Locks;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;

/** One thread of a round, which acquires and releases until the time is up. */
final class Runner {
  /** A shorter sleep would overshoot by half. */
  private static final long SHORTEST_SLEEP = Duration.ofMillis(1).toNanos();

  final Histogram waits = Tally.newHistogram();
  final Histogram releases = Tally.newHistogram();
  final Histogram handOvers = Tally.newHistogram();

  /** The grants that were released in time, and when the last of them was. */
  long grants;

  long lastDoneAt;
  long overlaps;
  long mostOvertaken;

  /** The share of the round, once that was under way, for which it held the lock. */
  double busyShare;

  private final Supplier<Locks.Named> next;
  private final CriticalSection section;
  private final long holdNanos;
  private final int weight;
  private long startAt;
  private long steadyFrom;
  private long deadline;

  /** The weight is how much of the section's room it takes. */
  Runner(Supplier<Locks.Named> next, CriticalSection section, Duration hold, int weight) {
    this.weight = weight;
    this.next = next;
    this.section = section;
    this.holdNanos = hold.toNanos();
  }

  /** A wait that outlasts the deadline is still recorded, or starving a thread would look good. */
  void run(StartingGate gate, int place, Duration time) throws InterruptedException {
    startAt = gate.pass(next.get(), place);
    deadline = startAt + time.toNanos();
    // Permits are all free at first, and some libraries hand them out one at a time.
    steadyFrom = startAt + time.toNanos() / 8;
    long now = System.nanoTime();
    now = now - startAt > 0 ? now : startAt;
    do {
      now = takeTurn(now);
    } while (deadline - now > 0);
  }

  /** Returns the time at which it ended. Of a turn that ends in a lead-in, only overlaps count. */
  private long takeTurn(long askedAt) throws InterruptedException {
    long entriesBefore = section.entries();
    Locks.Held held = next.get().acquire();
    long grantedAt = System.nanoTime();
    long entries = section.entries();
    boolean hadRoom = section.enter(weight);
    boolean changedHands = hadRoom && section.changesHands(this);
    long handOver = grantedAt - section.leftAt();
    long doneAt = work(grantedAt);
    section.leave(this, weight);
    held.release();
    long releasedAt = System.nanoTime();
    overlaps += hadRoom ? 0 : 1;
    if (releasedAt - startAt < 0) {
      return releasedAt;
    }
    // The round's first grant counts however late it comes.
    if (section.countsFirst() || deadline - releasedAt > 0) {
      grants++;
      lastDoneAt = releasedAt;
    }
    if (changedHands) {
      handOvers.recordValue(Math.max(0, handOver));
    }
    releases.recordValue(releasedAt - doneAt);
    long busy =
        Math.min(doneAt - steadyFrom, deadline - steadyFrom) - Math.max(0, grantedAt - steadyFrom);
    busyShare += (double) Math.max(0, busy) / (double) Math.max(1, deadline - steadyFrom);
    waits.recordValue(Math.max(0, grantedAt - askedAt));
    mostOvertaken = Math.max(mostOvertaken, entries - entriesBefore);
    return System.nanoTime();
  }

  /** Returns the time at which it was done. */
  private long work(long since) {
    for (long now = System.nanoTime(); ; now = System.nanoTime()) {
      long left = holdNanos - (now - since);
      if (left <= 0) {
        return now;
      } else if (holdNanos < SHORTEST_SLEEP) {
        Thread.onSpinWait();
      } else {
        LockSupport.parkNanos(left);
      }
    }
  }
}
