package io.dmutex.zookeeper.internal.session;

import io.dmutex.internal.config.Timing;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Until when a session is sure to live. Times are values of the scheduler's clock, and T is the
 * session timeout.
 *
 * <p>The leader ends a session T after it last heard of it. It hears of a follower's sessions every
 * half tick, and a server grants no T below two ticks by default, so its news is up to T/4 late. A
 * follower that is cut off goes on answering reads, so only a write that succeeds shows that the
 * way to the leader is open.
 *
 * <pre>
 *   s               a              a + T/4         w                s + T
 * --+---------------+--------------+---------------+----------------+------&gt;
 *   any request     the follower   its report to   a write is sent  the earliest that
 *   is sent         has answered   the leader is   and succeeds     the session can end
 *                                  on its way
 * </pre>
 *
 * <p>If {@code w >= a + T/4}, the report went ahead of the write on the same connection, so the
 * leader heard of the session at s or later. Hence {@code until = s + T - margin}, for the latest
 * such s.
 */
final class Validity {
  private record Exchange(long sentAt, long answeredAt) {}

  private final long timeout;
  private final long margin;
  private final Queue<Exchange> unreported = new ArrayDeque<>();

  private long leaderHeardAt;
  private long assumePingsUntil;
  private long until;

  /** Begins with no validity. */
  Validity(Timing negotiated, long now) {
    timeout = negotiated.lease().toNanos();
    margin = negotiated.margin().toNanos();
    leaderHeardAt = now - timeout;
    assumePingsUntil = now - timeout;
    until = now - timeout;
  }

  /** Notes a connection that was opened after this time. The leader hears of that directly. */
  void connectedAfter(long time) {
    leaderHeardAt = later(leaderHeardAt, time);
  }

  /**
   * Covers the first T/4 in a session that we did not open, when no request of ours is old enough.
   * Its client has pinged at least every T/3, so at a write w the leader's news is from {@code w -
   * T/3 - T/4 = w - 7T/12} or later. We count from {@code w - T/2}, since less would be too short
   * for a grant. The difference, T/12, comes out of the margin of T/8 and leaves a third of it.
   */
  void joinedAt(long time) {
    assumePingsUntil = time + timeout / 4;
  }

  /** Notes any request that a server answered. */
  void answered(long sentAt, long now) {
    unreported.add(new Exchange(sentAt, now));
    // Only without writes do these pile up, and one older than the timeout proves nothing.
    while (now - unreported.element().answeredAt() > timeout) {
      unreported.remove();
    }
  }

  /** Notes a write that passed the leader's check of the session, and a quorum. */
  void wrote(long sentAt) {
    while (!unreported.isEmpty() && sentAt - unreported.element().answeredAt() >= timeout / 4) {
      leaderHeardAt = later(leaderHeardAt, unreported.remove().sentAt());
    }
    long assumed = (sentAt - assumePingsUntil < 0 ? sentAt : assumePingsUntil) - timeout / 2;
    until = later(until, later(leaderHeardAt, assumed) + timeout - margin);
  }

  long until() {
    return until;
  }

  private static long later(long one, long other) {
    return one - other > 0 ? one : other;
  }
}
