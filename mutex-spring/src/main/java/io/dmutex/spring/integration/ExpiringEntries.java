package io.dmutex.spring.integration;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The locks that each thread has taken with a time to live. Spring lets a thread walk away from
 * such a lock, while the client counts it as inside until it unlocks. So this unlocks for it.
 */
final class ExpiringEntries {
  /** Up to so many, a late {@code unlock()} still hears that its lock had expired. */
  private static final int MAX_REMEMBERED = 1_000;

  private record Entry(String holdId, long askedAt, long ttlNanos) {}

  private final MutexClient client;

  // One for each registry, since each may have another client.
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<Map<String, Entry>> entries =
      ThreadLocal.withInitial(LinkedHashMap::new);

  ExpiringEntries(MutexClient client) {
    this.client = client;
  }

  /** Remembers the thread's new hold on a name, and drops its oldest if there are many. */
  void add(String name, long askedAt, Duration ttl) {
    Map<String, Entry> own = entries.get();
    own.remove(name);
    own.put(name, new Entry(holdId(name), askedAt, TimeUnit.NANOSECONDS.convert(ttl)));
    if (own.size() > MAX_REMEMBERED) {
      own.keySet().stream().limit(2).toList().forEach(this::dropOrKeepLast);
    }
  }

  /** Forgets a name that the thread has left. */
  void removeIfLeft(String name, Mutex mutex) {
    Map<String, Entry> own = entries.get();
    if (mutex.currentHold().isEmpty()) {
      own.remove(name);
    }
    if (own.isEmpty()) {
      entries.remove();
    }
  }

  /** Leaves the thread's hold on a name if its time to live is over, and tells whether it did. */
  boolean leaveIfExpired(String name) {
    Entry entry = entries.get().get(name);
    Mutex mutex = client.mutex(name);
    if (entry == null
        || !entry.holdId().equals(holdId(name))
        || mutex.isHeldByCurrentThread()
        || System.nanoTime() - entry.askedAt() < entry.ttlNanos()) {
      return false;
    }
    entries.get().remove(name);
    while (mutex.currentHold().isPresent()) {
      try {
        mutex.asLock().unlock();
      } catch (MutexLostException expected) {
        // The entry has ended all the same.
      } catch (IllegalMonitorStateException insideAnotherForm) {
        return false;
      }
    }
    return true;
  }

  private void dropOrKeepLast(String name) {
    leaveIfExpired(name);
    Entry entry = entries.get().remove(name);
    if (entry != null && entry.holdId().equals(holdId(name))) {
      entries.get().put(name, entry);
    }
  }

  private String holdId(String name) {
    return client.mutex(name).currentHold().map(Hold::id).orElse("");
  }
}
