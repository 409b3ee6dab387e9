package io.dmutex.testkit.contract;

import java.util.List;

/** Every exception to the ten promises. A backend can be excused from nothing else. */
public enum Exemption {
  /** A hold is broken, or its key or node deleted, from outside. Applies to every backend. */
  BROKEN_FROM_OUTSIDE(1, 2),
  /** A single Redis primary loses the key, through a failover, a restart or eviction. */
  REDIS_PRIMARY_LOSES_KEY(1, 2, 3, 4, 7),
  /** Redlock has no shared queue. */
  REDLOCK(4),
  /** A token ring serves its members in ring order. */
  TOKEN_RING(4),
  /** A native group keeps its order within one view, and its tokens across restarts by clock. */
  NATIVE_GROUP(3, 4),
  /** A machine is suspended, or a Redis server's clock jumps. Applies to every backend. */
  SUSPENSION_OR_CLOCK_JUMP(1, 2);

  @SuppressWarnings("ImmutableEnumChecker") // From List.of.
  private final List<Integer> promises;

  Exemption(Integer... promises) {
    this.promises = List.of(promises);
  }

  /** Returns the numbers of the promises that this exception lifts or qualifies, in order. */
  public List<Integer> promises() {
    return promises;
  }
}
