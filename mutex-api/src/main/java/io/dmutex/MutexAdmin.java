package io.dmutex;

import java.util.List;
import java.util.Optional;

/**
 * Shows who holds the backend's locks, and frees a stuck one. Each call throws {@link
 * MutexUnavailableException} if the backend does not answer within the client's {@code timeout}.
 *
 * <p>Do not implement this interface: it may gain methods.
 */
public interface MutexAdmin {
  /**
   * Describes a lock's holder, or one of them if it has several, and counts its holders and
   * waiters; empty if nobody holds it.
   */
  Optional<MutexInfo> inspect(String name);

  /** Describes every holder of a lock, in the order of their tokens. */
  List<MutexInfo> holders(String name);

  /**
   * Describes a lock's first waiters, the next to be served first. Redlock and native groups have
   * no one queue to read, and list the waiters by when they asked. A client with very many waiters
   * on one name keeps the later ones to itself, and those are not shown.
   *
   * @param limit at least 1; no more than 1,000 are returned
   */
  List<MutexWaiter> waiters(String name, int limit);

  /**
   * Describes up to {@code limit} held locks whose names start with the prefix, sorted by name,
   * each as {@link #inspect} does. If more match, which of them appear is unspecified.
   *
   * @param prefix plain text, not a pattern; empty matches every name
   * @param limit at least 1
   */
  List<MutexInfo> list(String prefix, int limit);

  /**
   * Revokes a hold if it still has the lock. Its holder is told, and only then does the next waiter
   * go ahead: at once if the holder's client is alive, even if its work hangs, and otherwise when
   * its lease runs out. A leader's work has up to a lease to return first. The call waits up to two
   * seconds for that. It also ends the hold's minimum, even after its release. A call that fails
   * for want of an answer may still break the hold.
   *
   * @return whether the hold was broken; a {@linkplain MutexInfo#isForeign() foreign} one never is
   */
  boolean breakHold(String name, String holdId);
}
