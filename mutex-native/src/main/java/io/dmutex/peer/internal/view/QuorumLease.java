package io.dmutex.peer.internal.view;

import java.util.BitSet;

/**
 * Until when this member may trust its holds. It is the counterpart of the others' {@link
 * Promises}.
 *
 * <p>The member sends a heartbeat at time S. Each member of its view that receives it, at some R,
 * promises to help no view without the sender until R + lease. Once a majority of the list has
 * acknowledged it, the quorum lease lasts until S + lease - drift:
 *
 * <pre>
 *           S            holders are told    quorum lease ends
 * sender    |--------------------|---notice---|
 * receiver     |------------------------------------|
 *              R                              promise ends
 *
 * S + lease - drift  &lt;=  R + lease
 * because S comes before R, and two clocks differ by at most drift over one lease.
 *
 * State            Means                                    Ends when
 * none             no hold is valid                         a majority acknowledges in one view
 * earned in view   it rests on this view's promises         a new view is installed, or it runs out
 * carried over     it rests on an earlier view's promises   it is earned again, or it runs out
 * </pre>
 *
 * <p>Invariant: while it lasts, a majority is bound by a promise to this member. A new view needs a
 * majority too, and any two majorities share a member, so none opens without this member meanwhile.
 */
final class QuorumLease {
  private final Roster roster;
  private final LeaseTiming lease;
  private final long[] acknowledged;
  private final BitSet heardInView = new BitSet();
  private boolean held;
  private boolean earnedInView;
  private long until;

  /** For how long the machine may have been suspended since the last renewal. */
  private long suspended;

  QuorumLease(Roster roster, LeaseTiming lease) {
    this.roster = roster;
    this.lease = lease;
    acknowledged = new long[roster.size()];
  }

  void enterView() {
    heardInView.clear();
    earnedInView = false;
  }

  /** Counts an acknowledgement from the present view, and tells whether it renewed the lease. */
  boolean acknowledge(int slot, long sentAt, long now) {
    if (!heardInView.get(slot) || sentAt - acknowledged[slot] > 0) {
      acknowledged[slot] = sentAt;
      heardInView.set(slot);
    }
    long candidate = lease.safeUntil(sentAt, lease.length());
    boolean news = !earnedInView || candidate - until > 0;
    if (!news || candidate - now <= 0 || acknowledgedSince(sentAt) < roster.majority()) {
      return false;
    }
    held = true;
    earnedInView = true;
    until = candidate;
    suspended = 0;
    return true;
  }

  /** Counts the members that acknowledged a heartbeat sent then or later. */
  int acknowledgedSince(long time) {
    int count = 0;
    for (int slot = 0; slot < acknowledged.length; slot++) {
      if (acknowledged[slot] - time >= 0 && heardInView.get(slot)) {
        count++;
      }
    }
    return count;
  }

  /** Tells, once, that it has run out. */
  boolean lapses(long now) {
    if (held && until - now <= 0) {
      held = false;
      return true;
    }
    return false;
  }

  void noteSuspension(long gap) {
    suspended += gap;
  }

  /** Tells whether the others may think that it has run out, though this clock does not. */
  boolean mayHaveLapsed(long now) {
    return held && trustedUntil() - now <= 0;
  }

  boolean isHeld() {
    return held;
  }

  boolean isEarnedInView() {
    return earnedInView;
  }

  boolean isAmple(long now) {
    return held && lease.isAmple(trustedUntil(), now);
  }

  long until() {
    return until;
  }

  long trustedUntil() {
    return until - suspended;
  }
}
