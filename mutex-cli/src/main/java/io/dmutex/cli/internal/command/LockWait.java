package io.dmutex.cli.internal.command;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexTimeoutException;
import io.dmutex.MutexUnavailableException;
import io.dmutex.cli.internal.process.Signal;
import io.dmutex.cli.internal.process.Signals;
import io.dmutex.spi.RestartWaitException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/**
 * A wait for a lock that a signal can end.
 *
 * @param giveBack takes a grant that raced with the signal
 */
record LockWait(Mutex mutex, Signals signals, Duration timeout, Consumer<Hold> giveBack) {
  /** A wait this short may end before the backend has confirmed our place. */
  private static final Duration BRIEF = Duration.ofSeconds(1);

  /** A signal ended the wait. Closing the client gives up the place, or a grant that raced. */
  static final class Interrupted extends Exception {
    private static final long serialVersionUID = 1L;

    final int status;

    Interrupted(Signal signal) {
      status = signal.exitStatus();
    }
  }

  /**
   * Returns the hold, or nothing if the lock stayed busy. A store's restart wait is sat out even if
   * it outlasts {@code maxWait}: until it is over, nobody knows whether the lock is free, and a job
   * that gave up on every machine would run on none.
   */
  Optional<Hold> acquire(Duration maxWait) throws Interrupted, InterruptedException {
    long start = System.nanoTime();
    Duration left = maxWait;
    while (true) {
      try {
        return acquireWithin(left);
      } catch (MutexUnavailableException e) {
        if (!(e.getCause() instanceof RestartWaitException restartWait)) {
          throw e;
        }
        sitOut(restartWait);
      }
      left = Duration.ofNanos(Math.max(0, maxWait.toNanos() - (System.nanoTime() - start)));
    }
  }

  private void sitOut(RestartWaitException wait) throws Interrupted, InterruptedException {
    while (!wait.timeLeft().isZero()) {
      Optional<Signal> signal = signals.await(wait.timeLeft().toNanos());
      if (signal.isPresent()) {
        throw new Interrupted(signal.get());
      }
    }
  }

  private Optional<Hold> acquireWithin(Duration maxWait) throws Interrupted, InterruptedException {
    if (maxWait.compareTo(timeout) >= 0) {
      return attempt(maxWait);
    }
    // A new process could spend all of a short wait on connecting, and never see a free lock.
    Optional<Hold> atOnce = attempt(Duration.ZERO);
    if (atOnce.isPresent() || maxWait.isZero()) {
      return atOnce;
    }
    try {
      return attempt(maxWait);
    } catch (MutexUnavailableException e) {
      if (maxWait.compareTo(BRIEF) > 0) {
        throw e;
      }
      return Optional.empty(); // It answered "busy" a moment ago.
    }
  }

  private Optional<Hold> attempt(Duration maxWait) throws Interrupted, InterruptedException {
    CompletableFuture<Hold> grant = mutex.acquireAsync(maxWait);
    grant.whenComplete((hold, failure) -> signals.wake());
    Optional<Signal> signal = Optional.empty();
    while (signal.isEmpty() && !grant.isDone()) {
      signal = signals.await(Long.MAX_VALUE);
    }
    signal = signal.or(signals::pending);
    if (signal.isPresent()) {
      grant.cancel(false);
      if (!grant.isCompletedExceptionally()) {
        giveBack.accept(grant.join());
      }
      throw new Interrupted(signal.get());
    }
    try {
      return Optional.of(grant.join());
    } catch (CompletionException e) {
      if (e.getCause() instanceof MutexTimeoutException) {
        return Optional.empty();
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
