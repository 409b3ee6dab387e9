package io.dmutex.internal.memory;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.concurrent.Waits;
import io.dmutex.internal.memory.MemoryLock.Entry;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.LockListener;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** The names that are held. Only tasks of its scheduler may use it. */
final class MemoryLocks {
  /** A holder cannot die or be cut off without the table, so no lease here expires. */
  private static final long NEVER = Waits.FOR_EVER;

  /** Shared by all tables, so that tokens rise when a table is dropped and made again. */
  private static final AtomicLong LAST_TOKEN = new AtomicLong();

  private final Map<String, MemoryLock> byName = new HashMap<>();
  private final Scheduler scheduler;
  private final LongSupplier tokenFloor;

  MemoryLocks(Scheduler scheduler, LongSupplier tokenFloor) {
    this.scheduler = scheduler;
    this.tokenFloor = tokenFloor;
  }

  void request(Entry entry) {
    MemoryLock lock = byName.computeIfAbsent(entry.request.name(), unused -> new MemoryLock());
    if (lock.isOpenTo(entry)) {
      grant(lock, entry);
    } else if (entry.request.waits()) {
      entry.since = Instant.now().truncatedTo(ChronoUnit.MILLIS);
      lock.enqueue(entry);
      entry.listener.confirmed(scheduler.now() + NEVER);
    } else {
      entry.listener.busy();
    }
  }

  Attempt.Ending end(Entry entry) {
    MemoryLock lock = byName.get(entry.request.name());
    if (lock != null) {
      lock.remove(entry);
      for (Entry next; (next = lock.nextToGrant()) != null; ) {
        grant(lock, next);
      }
      if (lock.isIdle()) {
        byName.remove(entry.request.name());
      }
    }
    return Attempt.Ending.ENDED;
  }

  Attempt.Ending endKeepingMinHold(Entry entry) {
    long left =
        entry.grantedAt + MILLISECONDS.toNanos(entry.request.minHoldMillis()) - scheduler.now();
    if (left <= 0 || entry.broken) {
      return end(entry);
    }
    entry.released = true;
    scheduler.after(left, () -> end(entry));
    return Attempt.Ending.ENDED;
  }

  Stream<MutexInfo> holders(String name) {
    MemoryLock lock = byName.get(name);
    return lock == null ? Stream.empty() : lock.describeHolders();
  }

  List<MutexWaiter> waiters(String name, int limit) {
    MemoryLock lock = byName.get(name);
    return lock == null ? List.of() : lock.describeWaiters().limit(limit).toList();
  }

  List<MutexInfo> list(String prefix, int limit) {
    return byName.keySet().stream()
        .filter(name -> name.startsWith(prefix))
        .limit(limit)
        .map(name -> holders(name).findFirst().orElseThrow())
        .toList();
  }

  boolean breakHold(String name, String holdId) {
    MemoryLock lock = byName.get(name);
    Entry holder = lock == null ? null : lock.holder(holdId);
    if (holder == null) {
      return false;
    }
    holder.broken = true;
    if (holder.released) {
      end(holder);
    } else {
      // The engine ends the attempt, and so hands the lock over, once it has told the holder.
      holder.listener.lost(LockListener.BROKEN);
    }
    return true;
  }

  private void grant(MemoryLock lock, Entry entry) {
    Instant now = Instant.now();
    // From the clock, as elsewhere, so that a token kept in a database outlives this JVM.
    long micros = now.getEpochSecond() * 1_000_000 + now.getNano() / 1_000;
    entry.token =
        tokenFloor.getAsLong() + LAST_TOKEN.updateAndGet(last -> Math.max(last + 1, micros));
    entry.since = now.truncatedTo(ChronoUnit.MILLIS);
    entry.grantedAt = scheduler.now();
    lock.addHolder(entry);
    entry.listener.granted(entry.token, entry.grantedAt + NEVER);
  }
}
