package io.dmutex.spi;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import java.time.Instant;

/**
 * One request for one name.
 *
 * @param id a UUID, as text, that is never used twice for this name. It becomes the hold's id, so
 *     the requests of one {@code allOf} share it: name and id together are the identity.
 * @param waits whether to queue behind others. If not, the answer is a grant or "busy".
 * @param maxWaitNanos what was left of the caller's wait: decades if it has no limit. The engine
 *     ends the wait; this is a hint for a backend that must hurry to confirm a place in time.
 * @param limit how many may hold the name at once, this one included; see {@link Limits}
 * @param minHoldMillis for how long after its grant the hold goes on counting as a holder, even if
 *     its client has gone; 0 for no minimum. The backend has recorded that before it reports the
 *     grant. Only {@link Attempt#end} and {@link BackendAdmin#breakHold} end it early.
 */
public record LockRequest(
    String name,
    String id,
    Holder holder,
    boolean waits,
    long maxWaitNanos,
    int limit,
    long minHoldMillis) {
  /** Asks for an exclusive hold without a minimum. */
  public LockRequest(String name, String id, Holder holder, boolean waits, long maxWaitNanos) {
    this(name, id, holder, waits, maxWaitNanos, Limits.EXCLUSIVE, 0);
  }

  /** Tells whether the hold would exclude every other. */
  public boolean isExclusive() {
    return limit == Limits.EXCLUSIVE;
  }

  /** Describes this request's place in a queue. */
  public MutexWaiter describeWaiter(Instant since) {
    return holder.describeWaiter(id, since, limit);
  }

  /** Describes the hold that this request has been granted, as its name's only one. */
  public MutexInfo describe(Instant since, long token, int waiters) {
    MutexInfo info = holder.describe(name, id, since, token, waiters).withLimit(limit);
    return minHoldMillis == 0 ? info : info.withMinHoldUntil(since.plusMillis(minHoldMillis));
  }
}
