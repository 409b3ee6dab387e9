package io.dmutex.zookeeper;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Mutex} of any backend as curator-recipes' {@link InterProcessLock}. Like an {@code
 * InterProcessMutex}, it belongs to the thread that acquired it. Unlike one, it knows when it is
 * lost: {@link #release} and re-entry then throw {@link io.dmutex.MutexLostException}.
 *
 * <p>It is {@link Mutex#asLock()} under Curator's names. So it, other adapters, {@code asLock()}
 * and {@link Mutex#call} re-enter each other in any order, with the same token.
 *
 * <p>The application supplies curator-recipes.
 */
public final class InterProcessLockAdapter implements InterProcessLock {
  private final Mutex mutex;
  private final Lock lock;

  /** Only for {@link #isAcquiredInThisProcess}, which asks about other threads' holds too. */
  private final Map<String, Hold> holdsById = new ConcurrentHashMap<>();

  /** Adapts the lock. */
  public InterProcessLockAdapter(Mutex mutex) {
    this.mutex = Objects.requireNonNull(mutex, "mutex");
    this.lock = mutex.asLock();
  }

  @Override
  public void acquire() throws InterruptedException {
    acquire(-1, null);
  }

  /** Waits up to the time or, as in Curator, as long as it takes if the unit is null. */
  @Override
  public boolean acquire(long time, @Nullable TimeUnit unit) throws InterruptedException {
    if (mutex.currentHold().isPresent()) {
      lock.lock(); // As in Curator, an interrupt does not fail a re-entry.
    } else if (unit == null) {
      lock.lockInterruptibly();
    } else if (!lock.tryLock(time, unit)) {
      return false;
    }
    Hold hold = hold();
    holdsById.values().removeIf(earlier -> !earlier.isValid());
    holdsById.put(hold.id(), hold);
    return true;
  }

  @Override
  public void release() {
    lock.unlock();
  }

  /** Tells whether a hold that some thread entered through this object is still valid. */
  @Override
  public boolean isAcquiredInThisProcess() {
    return holdsById.values().stream().anyMatch(Hold::isValid);
  }

  /**
   * Returns this thread's hold, for its fencing token and its loss listeners. It cannot be closed:
   * end it with {@link #release}.
   *
   * @throws IllegalMonitorStateException if this thread does not have the lock
   */
  public Hold hold() {
    return mutex
        .currentHold()
        .orElseThrow(
            () -> new IllegalMonitorStateException("This thread has not acquired " + mutex));
  }

  @Override
  public String toString() {
    return mutex.toString();
  }
}
