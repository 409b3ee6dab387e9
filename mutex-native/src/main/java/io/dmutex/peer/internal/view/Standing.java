package io.dmutex.peer.internal.view;

import java.util.BitSet;

/**
 * Until when this member may trust its holds: one lease, less drift, from when it sent a heartbeat
 * that a majority of the list acknowledged within one view. It carries over into the next view.
 */
final class Standing {
  private final Roster roster;
  private final Lease lease;
  private final long[] acknowledged;
  private final BitSet heardInView = new BitSet();
  private boolean held;
  private boolean earnedInView;
  private long until;

  Standing(Roster roster, Lease lease) {
    this.roster = roster;
    this.lease = lease;
    acknowledged = new long[roster.size()];
  }

  void enterView() {
    heardInView.clear();
    earnedInView = false;
  }

  /** Counts an acknowledgement from the present view, and tells whether standing grew. */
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

  /** Tells, once, that standing has run out. */
  boolean lapses(long now) {
    if (held && until - now <= 0) {
      held = false;
      return true;
    }
    return false;
  }

  boolean isEarnedInView() {
    return earnedInView;
  }

  boolean isAmple(long now) {
    return held && lease.isAmple(until, now);
  }

  long until() {
    return until;
  }
}
