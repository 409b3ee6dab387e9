package io.dmutex.spi;

import java.util.concurrent.CompletableFuture;

/** A backend's work on one {@link LockRequest}: a place in a queue, and then a hold. */
@FunctionalInterface
public interface Attempt {
  /** What ending an attempt found. */
  enum Ending {
    /** Nothing of the attempt is left, or what is left expires by itself. */
    ENDED,
    /**
     * The attempt had been granted, and the lock was already gone. Only for a backend that is sure:
     * a release that may have run twice is {@link #ENDED}.
     */
    WAS_LOST
  }

  /**
   * Withdraws or releases the attempt, whatever state it is in, with any minimum hold. The engine
   * calls this exactly once for each attempt, also after {@code busy}, {@code lost} and {@code
   * refused}. The backend stops renewing and retries in the background until nothing can be left.
   * The future never fails; it completes at once if nothing was ever sent.
   */
  CompletableFuture<Ending> end();

  /**
   * Like {@link #end}, but a {@linkplain LockRequest#minHoldMillis minimum hold} stays, unless the
   * hold has been broken. The engine calls this instead, if the request has a minimum and its grant
   * has reached a caller. The future does not wait for the minimum.
   */
  default CompletableFuture<Ending> endKeepingMinHold() {
    return end();
  }
}
