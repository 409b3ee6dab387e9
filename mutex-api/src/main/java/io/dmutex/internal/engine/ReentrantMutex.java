package io.dmutex.internal.engine;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * What this repository's adapters need beyond {@link Mutex}: an entry that is not tied to a block
 * of code. It re-enters, and is re-entered by, {@code call} and {@code asLock()}.
 */
public interface ReentrantMutex extends Mutex {
  /** Like {@link #acquire(Duration)}, but the hold belongs to this thread. */
  ThreadHold enter(Duration maxWait) throws InterruptedException;

  /** Like {@link #tryAcquire(Duration)}, but the hold belongs to this thread. */
  Optional<ThreadHold> tryEnter(Duration maxWait) throws InterruptedException;

  /**
   * Like {@link #acquireAsync}, for work that does not wait on this thread. If this thread has the
   * lock, the request queues behind it.
   */
  CompletableFuture<Hold> queueAsync(Duration maxWait);
}
