package io.dmutex.internal.lease;

import io.dmutex.spi.LockRequest;

/**
 * One operation for one attempt.
 *
 * @param number the hold's token, for the operations that need one; otherwise 0
 */
public record StoreRequest(Operation operation, LockRequest lock, long number, Priority priority) {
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
