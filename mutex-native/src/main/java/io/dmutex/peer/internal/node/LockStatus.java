package io.dmutex.peer.internal.node;

import io.dmutex.spi.Holder;

/**
 * What one member, or several together, know of one name.
 *
 * @param token the hold's fencing token; zero if there is no hold, and then only the waiters count
 * @param sinceMicros when it was granted, by its member's wall clock
 */
public record LockStatus(
    String name, int waiters, long token, String holdId, Holder holder, long sinceMicros) {
  private static final Holder NOBODY = new Holder("", 0, "");

  static LockStatus ofWaiter(String name) {
    return new LockStatus(name, 1, 0, "", NOBODY, 0);
  }

  boolean isHeld() {
    return token > 0;
  }

  /** Members answer at different moments, so two may name a holder. The later one counts. */
  LockStatus merge(LockStatus other) {
    LockStatus later = token >= other.token ? this : other;
    return new LockStatus(
        name, waiters + other.waiters, later.token, later.holdId, later.holder, later.sinceMicros);
  }
}
