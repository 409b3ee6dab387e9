package io.dmutex.internal.lease;

/** How an operation ended. */
public enum Status {
  /** The attempt has the lock. The reply's number is the token. */
  GRANTED,
  /** The attempt waits. The reply's number is its ticket. */
  QUEUED,
  /** Another has or wants the lock, and the attempt does not wait. */
  BUSY,
  /** Nobody has the lock, but the store is in its restart wait. A waiter is queued, as above. */
  PAUSED,
  /** The operation did what it is for. */
  DONE,
  /** The hold has been revoked. */
  BROKEN,
  /** The place or the hold is not there. */
  GONE
}
