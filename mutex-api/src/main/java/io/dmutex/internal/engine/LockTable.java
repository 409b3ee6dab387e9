package io.dmutex.internal.engine;

import io.dmutex.spi.Limits;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that this client knows of each lock that it waits for or holds. A name has an entry only
 * while it has a waiter, a grant or an owner.
 */
final class LockTable {
  private final Map<String, Entry> entries = new ConcurrentHashMap<>();

  /** Adds a claim as the last of its name's waiters. */
  Waiters.Next addWaiter(Claim claim, int maxSent) {
    return change(claim.name(), entry -> entry.waiters.add(claim, entry.atLeastOne(maxSent)));
  }

  /** Ends the gathering that this claim began, and tells whether it was still going on. */
  boolean endGathering(Claim first) {
    return change(first.name(), entry -> entry.waiters.endGathering(first));
  }

  /** Turns a waiter into a grant, and tells whether other waiters are held back. */
  boolean markGranted(Claim claim) {
    return change(
        claim.name(),
        entry -> {
          if (entry.waiters.remove(claim)) {
            entry.grants.add(claim);
          }
          return entry.waiters.hasUnsent();
        });
  }

  /** Removes a claim, and tells whether other waiters are held back. */
  boolean remove(Claim claim) {
    return change(
        claim.name(),
        entry -> {
          if (!entry.grants.remove(claim)) {
            entry.waiters.remove(claim);
          }
          return entry.waiters.hasUnsent();
        });
  }

  /** Returns a waiter that was held back and is now due, or null. */
  @Nullable Claim nextToSend(String name, int maxSent) {
    Entry entry = entries.get(name);
    if (entry == null) {
      return null;
    }
    synchronized (entry) {
      return entry.waiters.nextToSend(entry.atLeastOne(maxSent));
    }
  }

  /** Returns the first of a name's sent waiters and grants that passes the test, or null. */
  @Nullable Claim findAtBackend(String name, Predicate<Claim> test) {
    Entry entry = entries.get(name);
    if (entry == null) {
      return null;
    }
    synchronized (entry) {
      return Stream.concat(entry.waiters.sent().stream(), entry.grants.stream())
          .filter(test)
          .findFirst()
          .orElse(null);
    }
  }

  /** Returns the first of a name's grants that passes the test, or null. */
  @Nullable Claim findGrant(String name, Predicate<Claim> test) {
    Entry entry = entries.get(name);
    if (entry == null) {
      return null;
    }
    synchronized (entry) {
      return entry.grants.stream().filter(test).findFirst().orElse(null);
    }
  }

  void addOwner(String name, Ownership owner) {
    change(name, entry -> entry.owners.put(owner.thread(), owner) == null);
  }

  void removeOwner(String name, Ownership owner) {
    change(name, entry -> entry.owners.remove(owner.thread(), owner));
  }

  /** Returns the thread's ownership of a name, whether or not its hold is still valid. */
  @Nullable Ownership ownerOf(String name, Thread thread) {
    Entry entry = entries.get(name);
    return entry == null ? null : entry.ownerOf(thread);
  }

  List<Claim> waiters() {
    return collect(entry -> entry.waiters.all());
  }

  List<Claim> grants() {
    return collect(entry -> entry.grants);
  }

  /** Returns the waiters, and then the grants. One that is granted meanwhile may come twice. */
  List<Claim> claims() {
    List<Claim> claims = waiters();
    claims.addAll(grants());
    return claims;
  }

  List<Ownership> owners() {
    return collect(entry -> entry.owners.values());
  }

  private <T> T change(String name, Function<Entry, T> change) {
    while (true) {
      Entry entry = entries.computeIfAbsent(name, unused -> new Entry());
      synchronized (entry) {
        // Otherwise another thread has just dropped it from the table.
        if (!entry.dropped) {
          T result = change.apply(entry);
          entry.dropped = entry.isEmpty() && entries.remove(name, entry);
          return result;
        }
      }
    }
  }

  private <T> List<T> collect(Function<Entry, Collection<T>> part) {
    List<T> all = new ArrayList<>();
    for (Entry entry : entries.values()) {
      synchronized (entry) {
        all.addAll(part.apply(entry));
      }
    }
    return all;
  }

  /** One name's state, guarded by its own monitor. */
  private static final class Entry {
    final Waiters waiters = new Waiters();

    /** Several if the name is shared, or while an earlier grant's release is on its way. */
    final Set<Claim> grants = new LinkedHashSet<>(2);

    /** Several if the name is shared, or while a thread that has lost it has not yet left it. */
    final Map<Thread, Ownership> owners = new HashMap<>(0);

    boolean dropped;

    /** A waiter may be held back only behind a claim whose end will send it. */
    int atLeastOne(int maxSent) {
      boolean taken =
          !grants.isEmpty() && grants.iterator().next().acquisition().limit() == Limits.EXCLUSIVE;
      return taken ? maxSent : Math.max(1, maxSent);
    }

    boolean isEmpty() {
      return waiters.isEmpty() && grants.isEmpty() && owners.isEmpty();
    }

    synchronized @Nullable Ownership ownerOf(Thread thread) {
      return owners.get(thread);
    }
  }
}
