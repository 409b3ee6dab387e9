package io.dmutex.internal.engine;

import io.dmutex.MutexEvent;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * How an acquisition ended. It is data and no exception, so that the caller's own thread can throw
 * one with a useful stack.
 *
 * @param hold present only if granted
 * @param cause the backend's failure, if it named one
 * @param waited the nanoseconds for which a call that failed has waited
 * @param cleanedUp completes when there is no more reason to keep the caller waiting
 * @param awaitedName the name that a call which failed was waiting for, if that is known
 */
record Outcome(
    MutexEvent.Type type,
    @Nullable EngineHold hold,
    @Nullable Throwable cause,
    long waited,
    CompletableFuture<?> cleanedUp,
    @Nullable String awaitedName) {
  static final CompletableFuture<Void> NOTHING_TO_WAIT_FOR =
      CompletableFuture.completedFuture(null);

  boolean isBusy() {
    return type == MutexEvent.Type.BUSY || type == MutexEvent.Type.TIMED_OUT;
  }
}
