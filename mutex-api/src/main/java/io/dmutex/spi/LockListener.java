package io.dmutex.spi;

import io.dmutex.internal.concurrent.Clock;
import io.dmutex.internal.config.Timing;

/**
 * Hears from a backend what becomes of one {@link LockRequest}.
 *
 * <p>Reports may come from any thread, also from within {@link Backend#request}, but one at a time.
 * They never block, throw or run users' code, though they may call back into the backend. Repeated
 * and late ones are harmless.
 *
 * <p>A {@code validUntil} is a value of the client's {@link Clock}: the time when the confirmed
 * request was <em>sent</em>, plus what the backend then guarantees, less {@link Timing#margin()}.
 */
public interface LockListener {
  /**
   * The reason to give {@link #lost} for a hold that {@link BackendAdmin#breakHold} has revoked.
   */
  String BROKEN = "it was broken through the admin interface";

  /**
   * Reports that the place in the queue, or the grant, is safe until then. A wait that ends counts
   * as "busy" only while its place is confirmed. A hold whose time has passed stays lost.
   */
  void confirmed(long validUntil);

  /** Reports the grant. If its time has already passed, the engine ends it and asks again. */
  void granted(long token, long validUntil);

  /**
   * Reports, after {@link Attempt#end}, that the lock has passed to another attempt of this client.
   * Its holder then need not wait for the end, and does not hear what that finds.
   */
  default void passedOn() {}

  /** Reports that an attempt that does not wait found the name held or wanted. */
  void busy();

  /**
   * Reports that the place or the grant is gone. A holder is told; for a waiter the engine asks
   * again at once, with a new attempt. A release that finds the hold broken reports {@link #BROKEN}
   * before it completes.
   *
   * @param reason a clause for the user, as in "its session expired"
   */
  void lost(String reason);

  /**
   * Reports that the backend is not answering for now, and that it goes on trying. Until the next
   * confirmation, a wait that ends is "unavailable" with this reason. A hold keeps its validity. A
   * {@link RestartWaitException} ends a single attempt that has less time than the wait.
   *
   * @param cause its message is shown to the user, so it holds no secret
   */
  void unreachable(Throwable cause);

  /**
   * Reports a refusal that waiting will not cure, such as a wrong password or a limit. A wait fails
   * at once as "unavailable". For a hold this is the same as {@link #unreachable}.
   *
   * @param cause its message is shown to the user, so it holds no secret
   */
  void refused(Throwable cause);
}
