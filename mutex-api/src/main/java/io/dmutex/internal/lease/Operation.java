package io.dmutex.internal.lease;

/**
 * What a store can do for one attempt. Every operation is atomic, and safe to run twice. A backend
 * may add its own, for an attempt class of its own.
 *
 * <ul>
 *   <li>Each grant of a name has a larger token than the last, even after a loss of data.
 *   <li>A lock is granted by the rule of {@link io.dmutex.spi.Limits}, and each hold expires alone.
 *   <li>An operation that finds room in a lock first hands it to its first living waiters.
 *   <li>An attempt that asks again keeps its ticket, or its grant, and gets a whole lease for it.
 *   <li>A hand-over's {@link Hint} has the ticket of the place that was granted.
 *   <li>With PAUSED, the reply's {@link StoreState} must say how long the wait lasts.
 *   <li>A minimum hold is recorded by the first answer of GRANTED or DONE, and counts from then. A
 *       hand-over does not record it, since that waiter may be dead.
 *   <li>Breaking a hold makes its renewals answer BROKEN and ends its minimum. The name stays taken
 *       until the hold has been released or its lease has run out. An attempt that asks again for a
 *       grant that has been broken may be answered BROKEN too.
 *   <li>A request that its attempt's {@link #RELEASE} has overtaken does not lengthen the hold.
 * </ul>
 *
 * <p>A store may let a client pass an exclusive lock on by itself. It then says with QUEUED {@link
 * Reply#behind whom a place directly follows}, draws tickets and tokens from one rising series, and
 * makes the ticket the token of a hand-over wherever tokens still rise that way. To
 * <em>inherit</em> is to take the lock over from an exclusive hold of the same client with a lower
 * token, for a whole lease, and to remove the places up to one's own.
 *
 * @param mayCreate whether it can leave a hold or a place where the attempt had none
 */
public record Operation(String name, boolean mayCreate) {
  /** Takes a lock that nobody holds or wants: GRANTED, BUSY or PAUSED. */
  public static final Operation TRY = new Operation("try", true);

  /** Takes a lock, or else queues for a lease: GRANTED, QUEUED or PAUSED. */
  public static final Operation WAIT = new Operation("wait", true);

  /** Like {@link #WAIT} for an attempt that is queued, and GONE for one that is not. */
  public static final Operation POLL = new Operation("poll", false);

  /** Gives the hold with the request's token a whole lease: DONE, BROKEN or GONE. */
  public static final Operation RENEW = new Operation("renew", false);

  /**
   * Like {@link #RENEW}, but puts a forgotten hold back if nobody has had the lock since, with what
   * is left of its minimum. A store that never forgets simply renews. It also inherits.
   */
  public static final Operation RESTORE = new Operation("restore", true);

  /**
   * Releases or withdraws: DONE; GONE if the attempt did not hold the lock; or BROKEN if its hold
   * had been broken. A free lock goes to its first waiter, until the deadline that this waiter's
   * place already has, and with a hint. Given a token, it first inherits, since the {@link #PASS}
   * to this attempt may still be under way.
   */
  public static final Operation LEAVE = new Operation("leave", false);

  /**
   * Like {@link #LEAVE}, but a hold within its recorded minimum goes on counting until that has
   * passed. If some of the request's minimum is left, it first does what {@link #RESTORE} does.
   */
  public static final Operation RELEASE = new Operation("release", false);

  /**
   * Has the request's attempt inherit, and removes its place in any case: DONE if it then has the
   * lock, and otherwise GONE. The attempt that has {@linkplain StoreRequest#passedFrom passed the
   * lock on} sends this instead of leaving. It never frees a lock, and nobody waits for it, so a
   * store may keep it back for a moment to save a round trip.
   */
  public static final Operation PASS = new Operation("pass", false);

  /** Tells whether this is the last operation of an attempt. */
  public boolean leaves() {
    return equals(LEAVE) || equals(RELEASE) || equals(PASS);
  }
}
