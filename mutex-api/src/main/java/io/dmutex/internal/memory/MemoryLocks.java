package io.dmutex.internal.memory;

import io.dmutex.MutexInfo;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** The held names and their queues. Not thread-safe. */
final class MemoryLocks {
  /** A holder cannot die or be cut off without the table, so nothing here expires. */
  private static final long NEVER = Long.MAX_VALUE / 4;

  /** Shared by all tables, so that tokens rise when a table is dropped and made again. */
  private static final AtomicLong LAST_TOKEN = new AtomicLong();

  private final Map<String, Held> heldByName = new HashMap<>();
  private final LongSupplier tokenFloor;

  MemoryLocks(LongSupplier tokenFloor) {
    this.tokenFloor = tokenFloor;
  }

  void request(Entry entry) {
    Held held = heldByName.get(entry.request.name());
    if (held == null) {
      grant(entry, new LinkedHashSet<>());
    } else if (entry.request.waits()) {
      held.waiters().add(entry);
      entry.listener.confirmed(System.nanoTime() + NEVER);
    } else {
      entry.listener.busy();
    }
  }

  Attempt.Ending end(Entry entry) {
    Held held = heldByName.get(entry.request.name());
    if (held != null && held.holder().equals(entry)) {
      handOver(held);
    } else if (held != null) {
      held.waiters().remove(entry);
    }
    return Attempt.Ending.ENDED;
  }

  Optional<MutexInfo> inspect(String name) {
    return Optional.ofNullable(heldByName.get(name)).map(Held::describe);
  }

  List<MutexInfo> list(String prefix, int limit) {
    return heldByName.values().stream()
        .filter(held -> held.holder().request.name().startsWith(prefix))
        .limit(limit)
        .map(Held::describe)
        .toList();
  }

  boolean breakHold(String name, String holdId) {
    Held held = heldByName.get(name);
    if (held == null || !held.holder().request.id().equals(holdId)) {
      return false;
    }
    // The engine ends the attempt, and so hands the lock over, once it has told the holder.
    held.holder().listener.lost(LockListener.BROKEN);
    return true;
  }

  private void handOver(Held held) {
    if (held.waiters().isEmpty()) {
      heldByName.remove(held.holder().request.name());
    } else {
      Entry next = held.waiters().iterator().next();
      held.waiters().remove(next);
      grant(next, held.waiters());
    }
  }

  private void grant(Entry entry, Set<Entry> waiters) {
    Instant now = Instant.now();
    // From the clock, as elsewhere, so that a token kept in a database outlives this JVM.
    long micros = now.getEpochSecond() * 1_000_000 + now.getNano() / 1_000;
    long token =
        tokenFloor.getAsLong() + LAST_TOKEN.updateAndGet(last -> Math.max(last + 1, micros));
    heldByName.put(
        entry.request.name(), new Held(entry, token, now.truncatedTo(ChronoUnit.MILLIS), waiters));
    entry.listener.granted(token, System.nanoTime() + NEVER);
  }

  /** A request and its listener. Entries are equal only to themselves. */
  static final class Entry {
    final LockRequest request;
    final LockListener listener;

    Entry(LockRequest request, LockListener listener) {
      this.request = request;
      this.listener = listener;
    }
  }

  private record Held(Entry holder, long token, Instant since, Set<Entry> waiters) {
    MutexInfo describe() {
      return holder.request.describe(since, token, waiters.size());
    }
  }
}
