package io.dmutex.internal.lease;

/** A request that a store has accepted, and not yet answered. */
@FunctionalInterface
public interface Pending {
  /** Takes the request back if it has not left the client, and tells whether it did. */
  boolean cancel();
}
