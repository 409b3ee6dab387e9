package io.dmutex.internal.engine;

import io.dmutex.Hold;
import io.dmutex.internal.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Which names each thread has through {@code call} or {@code asLock()}, and how many times. */
final class ThreadOwners {
  private static final Logger LOG = LoggerFactory.getLogger(ThreadOwners.class);

  /** Each value is touched only by its thread, or after that thread has ended. */
  private final Map<Thread, Owned> byThread = new ConcurrentHashMap<>();

  void enterCall(LockSpec lock) {
    Owned owned = byThread.computeIfAbsent(Thread.currentThread(), thread -> new Owned());
    for (String name : lock.names()) {
      if (owned.inCall.contains(name) || owned.locked.containsKey(name)) {
        throw wouldWaitForItself(name);
      }
    }
    owned.inCall.addAll(lock.names());
  }

  void leaveCall(LockSpec lock) {
    Owned owned = current();
    lock.names().forEach(owned.inCall::remove);
    forgetIfEmpty(owned);
  }

  /** Returns the names that this thread has yet to acquire; throws if it lost one that it has. */
  List<String> missing(LockSpec lock) {
    Owned owned = current();
    List<String> missing = new ArrayList<>();
    for (String name : lock.names()) {
      Entry entry = owned.locked.get(name);
      if (owned.inCall.contains(name)) {
        throw wouldWaitForItself(name);
      } else if (entry == null) {
        missing.add(name);
      } else {
        entry.grant.hold.ensureValid();
      }
    }
    return missing;
  }

  /** Makes this thread the owner of a new hold, which {@link #enter} must then count. */
  void adopt(Hold hold, List<String> names) {
    Owned owned = byThread.computeIfAbsent(Thread.currentThread(), thread -> new Owned());
    Grant grant = new Grant(hold, names);
    names.forEach(name -> owned.locked.put(name, new Entry(grant)));
  }

  void enter(LockSpec lock) {
    for (Entry entry : current().entries(lock)) {
      entry.count++;
      entry.grant.count++;
    }
  }

  /** Counts one unlock, and returns the last step for each hold under it. */
  List<Runnable> leave(LockSpec lock) {
    Owned owned = current();
    List<Entry> entries = owned.entries(lock);
    if (entries.stream().anyMatch(entry -> entry.count == 0)) {
      throw notOwned(lock);
    }
    Set<Grant> grants = new HashSet<>();
    for (Entry entry : entries) {
      entry.count--;
      entry.grant.count--;
      grants.add(entry.grant);
    }
    List<Runnable> steps = new ArrayList<>();
    for (Grant grant : grants) {
      if (grant.count == 0) {
        grant.names.forEach(owned.locked::remove);
      }
      steps.add(grant.count == 0 ? grant.hold::close : grant.hold::ensureValid);
    }
    forgetIfEmpty(owned);
    return steps;
  }

  void releaseForEndedThreads() {
    byThread.forEach(
        (thread, owned) -> {
          if (!thread.isAlive()) {
            byThread.remove(thread);
            owned.locked.values().stream()
                .map(entry -> entry.grant.hold)
                .distinct()
                .forEach(
                    hold ->
                        hold.releaseAsync()
                            .thenRun(
                                () -> LOG.warn("{} ended without unlocking {}", thread, hold)));
          }
        });
  }

  private Owned current() {
    Owned owned = byThread.get(Thread.currentThread());
    return owned == null ? new Owned() : owned;
  }

  private void forgetIfEmpty(Owned owned) {
    if (owned.inCall.isEmpty() && owned.locked.isEmpty()) {
      byThread.remove(Thread.currentThread());
    }
  }

  private static IllegalMonitorStateException notOwned(LockSpec lock) {
    return new IllegalMonitorStateException("This thread has not locked " + lock);
  }

  private static IllegalStateException wouldWaitForItself(String name) {
    return new IllegalStateException(
        "This thread already has lock %s and would wait for itself; only asLock() is reentrant"
            .formatted(Names.quote(name)));
  }

  private static final class Owned {
    final Set<String> inCall = new HashSet<>();
    final Map<String, Entry> locked = new HashMap<>();

    List<Entry> entries(LockSpec lock) {
      List<Entry> entries = new ArrayList<>();
      for (String name : lock.names()) {
        Entry entry = locked.get(name);
        if (entry == null) {
          throw notOwned(lock);
        }
        entries.add(entry);
      }
      return entries;
    }
  }

  /** One name's entries. */
  private static final class Entry {
    final Grant grant;
    long count;

    Entry(Grant grant) {
      this.grant = grant;
    }
  }

  /** A hold, which is kept while any of its names is entered. */
  private static final class Grant {
    final Hold hold;
    final List<String> names;
    long count;

    Grant(Hold hold, List<String> names) {
      this.hold = hold;
      this.names = names;
    }
  }
}
