package io.dmutex.internal.lease;

import io.dmutex.spi.LockRequest;

/**
 * One operation for one attempt.
 *
 * @param number the hold's token, for the operations that need one; otherwise 0
 * @param minHoldLeftMillis what is left of the minimum hold, for a store that has no record of it:
 *     all of it until the grant has been reported
 * @param passedFrom for {@link Operation#PASS}, the id of the hold that has ended; otherwise empty
 */
public record StoreRequest(
    Operation operation,
    LockRequest lock,
    long number,
    Priority priority,
    long minHoldLeftMillis,
    String passedFrom) {
  /** Describes an operation for an attempt whose grant has not been reported. */
  public StoreRequest(Operation operation, LockRequest lock, long number, Priority priority) {
    this(operation, lock, number, priority, lock.minHoldMillis(), "");
  }

  /** Which of a store's queues a request takes, so that one kind cannot hold up another. */
  public enum Priority {
    /** Someone is waiting for the answer. */
    URGENT,
    /** A heartbeat. */
    ROUTINE,
    /** Answered only once enough replicas have everything that the store has written so far. */
    REPLICATED
  }
}
