package io.dmutex.zookeeper.internal.session;

import io.dmutex.spi.Timing;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Until when a session is sure to live. Times are {@code nanoTime} values.
 *
 * <p>The leader ends a session one timeout after it last heard of it, and hears of a follower's
 * sessions only every half tick: at most a quarter of the timeout, within the server's default
 * bounds. A follower that is cut off goes on answering reads, so only a write shows that the way to
 * the leader is open. A write that succeeds therefore proves that the leader knows of every request
 * that was answered a quarter of the timeout before it, and the timeout counts from the last such.
 */
final class Validity {
  private record Contact(long sentAt, long answeredAt) {}

  private final long timeout;
  private final long margin;
  private final Queue<Contact> unreported = new ArrayDeque<>();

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
   * Covers the time until we have contacts of our own in a session that we did not open. Its client
   * has pinged at least every third of the timeout, so the leader's news is at most seven twelfths
   * old. Counting half leaves enough validity to use, and a third of the margin in the worst case.
   */
  void joinedAt(long time) {
    assumePingsUntil = time + timeout / 4;
  }

  /** Notes any request that a server answered. */
  void answered(long sentAt, long now) {
    unreported.add(new Contact(sentAt, now));
    // Only without writes do contacts pile up, and one older than the timeout proves nothing.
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
