package io.dmutex.spi;

import io.dmutex.MutexInfo;
import java.time.Instant;

/**
 * One request for one name.
 *
 * @param id a UUID, as text, that is never used twice for this name. It becomes the hold's id, so
 *     the requests of one {@code allOf} share it: name and id together are the identity.
 * @param waits whether to queue behind others. If not, the answer is a grant or "busy".
 * @param maxWaitNanos what was left of the caller's wait: decades if it has no limit. The engine
 *     ends the wait; this is a hint for a backend that must hurry to confirm a place in time.
 */
public record LockRequest(String name, String id, Holder holder, boolean waits, long maxWaitNanos) {
  /** Describes the hold that this request has been granted. */
  public MutexInfo describe(Instant since, long token, int waiters) {
    return holder.describe(name, id, since, token, waiters);
  }
}
