package io.dmutex.internal.engine;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.internal.text.Names;
import io.dmutex.spi.Limits;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Re-entry. Every form of a lock that belongs to a thread comes through here, so each finds what
 * the others have: it acquires only the names that its thread lacks, and the last to leave
 * releases.
 */
final class ThreadOwners {
  private static final Logger LOG = LoggerFactory.getLogger(ThreadOwners.class);

  /** One way of waiting for a lock. It returns null if the lock is busy, or throws. */
  interface Acquirer<X extends Exception> {
    @Nullable EngineHold acquire(EngineMutex mutex) throws X;
  }

  private final Engine engine;

  ThreadOwners(Engine engine) {
    this.engine = engine;
  }

  /**
   * Enters a lock on this thread.
   *
   * @return null if a name that the thread lacks is busy
   * @throws MutexLostException if the thread has one of the names, and has lost it
   * @throws IllegalStateException if it has lent one of them to asynchronous work, or has it only
   *     in a form that admits more holders
   */
  <X extends Exception> @Nullable ThreadHold enter(LockSpec lock, Acquirer<X> acquirer) throws X {
    engine.requireOpen();
    refuseUpgrade(lock);
    int limit = lock.limit();
    List<Ownership> entered = new ArrayList<>(1);
    List<String> missing = new ArrayList<>(1);
    for (String name : lock.names()) {
      Ownership owner = ownerOf(name);
      if (owner != null && entered.contains(owner)) {
        continue;
      }
      if (owner != null && owner.enter(limit)) {
        entered.add(owner);
      } else {
        missing.add(name);
      }
    }
    boolean complete = false;
    try {
      entered.forEach(Ownership::checkReentry);
      if (!missing.isEmpty()) {
        EngineHold hold = acquirer.acquire(new EngineMutex(engine, lock.withNames(missing)));
        if (hold == null) {
          return null;
        }
        try {
          entered.forEach(owner -> owner.hold().ensureValid()); // They may be lost by now.
        } catch (MutexLostException e) {
          hold.discard();
          throw e;
        }
        entered.add(Ownership.of(engine.table, hold, limit));
      }
      complete = true;
      return new ThreadHold(lock, entered);
    } finally {
      if (!complete) {
        entered.stream()
            .filter(owner -> owner.exit(limit))
            .forEach(owner -> owner.hold().releaseAsync());
      }
    }
  }

  /** Enters for {@code Lock.lock()}, which is undone by name. False if a name is busy. */
  <X extends Exception> boolean lock(LockSpec lock, Acquirer<X> acquirer) throws X {
    ThreadHold entry = enter(lock, acquirer);
    if (entry != null) {
      lock.names().forEach(name -> entry.ownerOf(name).lock(name, lock.limit()));
      entry.exit();
    }
    return entry != null;
  }

  /** Undoes one {@link #lock} of each name. */
  void unlock(LockSpec lock) {
    List<Ownership> owners = new ArrayList<>(1);
    for (String name : lock.names()) {
      Ownership owner = ownerOf(name);
      if (owner == null || !owner.isLocked(name, lock.limit())) {
        throw new IllegalMonitorStateException("This thread has not locked " + lock);
      }
      owners.add(owner);
    }
    List<EngineHold> due = new ArrayList<>(1);
    for (int i = 0; i < owners.size(); i++) {
      if (owners.get(i).unlock(lock.names().get(i), lock.limit())) {
        due.add(owners.get(i).hold());
      }
    }
    finish(owners, due);
  }

  /** Returns a view of the names, if this thread has all of them. */
  Optional<Hold> current(LockSpec lock) {
    Set<Ownership> owners = new LinkedHashSet<>();
    for (String name : lock.names()) {
      Ownership owner = ownerOf(name);
      if (owner == null || !owner.covers(lock.limit())) {
        return Optional.empty();
      }
      owners.add(owner);
    }
    return Optional.of(new HoldView(lock, List.copyOf(owners)));
  }

  /** Refuses a hold that could be granted only after this thread has left one of its names. */
  void refuseWaitForItself(LockSpec lock) {
    for (String name : lock.names()) {
      Ownership owner = ownerOf(name);
      if (owner != null && owner.hold().isValid()) {
        throw new IllegalStateException(
            ("This thread already has lock %s, so it would wait for itself. A Hold belongs to no"
                    + " thread; to re-enter, use call or asLock()")
                .formatted(Names.quote(name)));
      }
    }
  }

  void releaseForEndedThreads() {
    for (Ownership owner : engine.table.owners()) {
      if (!owner.thread().isAlive() && owner.abandon()) {
        owner
            .hold()
            .releaseAsync()
            .thenRun(() -> LOG.warn("{} ended without unlocking {}", owner.thread(), owner.hold()));
      }
    }
  }

  /** Releases the holds that are due, and then throws if any of the owners' holds was lost. */
  static void finish(List<Ownership> owners, List<EngineHold> due) {
    due.forEach(EngineHold::closeQuietly);
    owners.forEach(owner -> owner.hold().throwIfLost());
  }

  /** Two readers that both waited to become the writer would wait for each other for ever. */
  private void refuseUpgrade(LockSpec lock) {
    for (String name : lock.names()) {
      Ownership owner = ownerOf(name);
      if (owner != null && !owner.covers(lock.limit()) && owner.hasEntries()) {
        throw new IllegalStateException(
            ("This thread shares lock %s with others, so it cannot also take %s: it would wait for"
                    + " itself. Release what it has first")
                .formatted(
                    Names.quote(name), lock.limit() == Limits.EXCLUSIVE ? "it exclusively" : lock));
      }
    }
  }

  private @Nullable Ownership ownerOf(String name) {
    return engine.table.ownerOf(name, Thread.currentThread());
  }
}
