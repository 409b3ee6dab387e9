package io.dmutex.internal.memory;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.spi.Limits;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One name's holders and its queue. Not thread-safe. */
final class MemoryLock {
  /** By id, in the order of their grants. */
  private final Map<String, Entry> holders = new LinkedHashMap<>();

  private final NavigableMap<Integer, Integer> holdersByLimit = new TreeMap<>();
  private final Set<Entry> waiters = new LinkedHashSet<>();

  /** Tells whether a newcomer may hold at once, without passing anyone. */
  boolean isOpenTo(Entry entry) {
    return waiters.isEmpty() && hasRoomFor(entry);
  }

  void enqueue(Entry entry) {
    waiters.add(entry);
  }

  /** Takes the first waiter from the queue, if it may hold now. */
  @Nullable Entry nextToGrant() {
    Entry first = waiters.isEmpty() ? null : waiters.iterator().next();
    return first != null && hasRoomFor(first) && waiters.remove(first) ? first : null;
  }

  void addHolder(Entry entry) {
    holders.put(entry.request.id(), entry);
    holdersByLimit.merge(entry.request.limit(), 1, Integer::sum);
  }

  void remove(Entry entry) {
    if (holders.remove(entry.request.id(), entry)) {
      holdersByLimit.computeIfPresent(
          entry.request.limit(), (limit, count) -> count == 1 ? null : count - 1);
    } else {
      waiters.remove(entry);
    }
  }

  @Nullable Entry holder(String id) {
    return holders.get(id);
  }

  boolean isIdle() {
    return holders.isEmpty() && waiters.isEmpty();
  }

  Stream<MutexInfo> describeHolders() {
    return holders.values().stream()
        .map(held -> held.request.describe(held.since, held.token, waiters.size()))
        .map(info -> info.withHolders(holders.size()));
  }

  Stream<MutexWaiter> describeWaiters() {
    return waiters.stream().map(waiter -> waiter.request.describeWaiter(waiter.since));
  }

  private boolean hasRoomFor(Entry entry) {
    int least = holders.isEmpty() ? Limits.SHARED : holdersByLimit.firstKey();
    return Limits.admits(entry.request.limit(), holders.size(), least);
  }

  /** A request, its listener, and its grant once it has one. It is equal only to itself. */
  static final class Entry {
    final LockRequest request;
    final LockListener listener;
    long token;

    /** When it was queued, and later when it was granted. */
    Instant since = Instant.EPOCH;

    /** By the scheduler's clock. */
    long grantedAt;

    /** Whether its client has let go, so that only its minimum hold keeps it. */
    boolean released;

    boolean broken;

    Entry(LockRequest request, LockListener listener) {
      this.request = request;
      this.listener = listener;
    }
  }
}
