package io.dmutex.peer.internal.algorithm;

/**
 * One member's part in mutual exclusion, for any number of names.
 *
 * <p>It may assume what the textbook does: nobody fails, and messages between two members arrive
 * once and in order. When that stops being true, every member throws its instance away and starts a
 * new one in a new {@link Group}.
 */
public interface Algorithm {
  /**
   * Takes over a lock that was granted in an earlier group. It may send only to the leader, which
   * hears of every kept lock before anybody requests or ends one.
   */
  void keep(Claim claim);

  /**
   * Does the same, at the leader, for a minimum hold whose member has gone. That may have been
   * ended meanwhile, so others may hold the lock as well, beyond any limit. It may send to anyone,
   * and that arrives before anybody requests or ends a lock.
   */
  default void reserve(Claim claim) {
    keep(claim);
  }

  /** Asks for a lock. The answer is {@link Group#grant} or {@link Group#busy}. */
  void request(Claim claim);

  /** Releases or withdraws a claim that was kept or requested, unless it was found busy. */
  void end(Claim claim);

  /**
   * Tells whether a waiting claim may yet enter without anyone leaving, although every member has
   * handled what this one sent for it. It is asked again until it says no.
   */
  default boolean mayBeAboutToEnter(Claim claim) {
    return false;
  }

  /** Handles what another member's instance, or this one, sent. */
  void receive(int from, Message message);
}
