package io.dmutex.zookeeper;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Mutex} of any backend as curator-recipes' {@link InterProcessLock}. Like an {@code
 * InterProcessMutex}, it belongs to the thread that acquired it, and that thread may re-enter
 * through the same object. Unlike one, it knows when it is lost: {@link #release} and re-entry then
 * throw {@link io.dmutex.MutexLostException}.
 *
 * <p>The application supplies curator-recipes.
 */
public final class InterProcessLockAdapter implements InterProcessLock {
  private final Mutex mutex;
  private final Map<Thread, Entries> byThread = new ConcurrentHashMap<>();

  /** Adapts the lock. */
  public InterProcessLockAdapter(Mutex mutex) {
    this.mutex = Objects.requireNonNull(mutex, "mutex");
  }

  @Override
  public void acquire() throws InterruptedException {
    if (!reenter()) {
      adopt(mutex.acquire());
    }
  }

  /** Waits up to the time or, as in Curator, as long as it takes if the unit is null. */
  @Override
  public boolean acquire(long time, @Nullable TimeUnit unit) throws InterruptedException {
    if (reenter()) {
      return true;
    }
    Optional<Hold> hold =
        unit == null
            ? Optional.of(mutex.acquire())
            : mutex.tryAcquire(Duration.ofNanos(Math.max(0, unit.toNanos(time))));
    hold.ifPresent(this::adopt);
    return hold.isPresent();
  }

  @Override
  public void release() {
    Entries entries = ofThisThread();
    if (entries.count > 1) {
      entries.count--;
      entries.hold.ensureValid();
    } else {
      byThread.remove(Thread.currentThread());
      entries.hold.close();
    }
  }

  /** Tells whether some thread has a hold through this object that is still valid. */
  @Override
  public boolean isAcquiredInThisProcess() {
    return byThread.values().stream().anyMatch(entries -> entries.hold.isValid());
  }

  /**
   * Returns this thread's hold, for its fencing token and its loss listeners. End it with {@link
   * #release}.
   *
   * @throws IllegalMonitorStateException if this thread has not acquired the lock
   */
  public Hold hold() {
    return ofThisThread().hold;
  }

  @Override
  public String toString() {
    return mutex.toString();
  }

  private boolean reenter() {
    Entries entries = byThread.get(Thread.currentThread());
    if (entries == null) {
      return false;
    }
    entries.hold.ensureValid();
    entries.count++;
    return true;
  }

  private void adopt(Hold hold) {
    byThread.put(Thread.currentThread(), new Entries(hold));
  }

  private Entries ofThisThread() {
    Entries entries = byThread.get(Thread.currentThread());
    if (entries == null) {
      throw new IllegalMonitorStateException("This thread has not acquired " + mutex);
    }
    return entries;
  }

  private static final class Entries {
    final Hold hold;
    long count = 1;

    Entries(Hold hold) {
      this.hold = hold;
    }
  }
}
