package io.dmutex.peer.internal.view;

import static io.dmutex.peer.internal.view.MemberMessages.NO_LEADER;
import static io.dmutex.peer.internal.view.MemberMessages.NO_VIEW;

import io.dmutex.peer.internal.view.MemberMessages.Heartbeat;
import io.dmutex.peer.internal.view.MemberMessages.Status;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Tracks which members are <em>in contact</em>: they have answered a heartbeat that this member
 * sent within the last half lease, which shows that both directions work. A wrong guess costs time,
 * never safety.
 */
final class FailureDetector {
  private static final Status UNKNOWN = new Status(0, NO_VIEW, NO_LEADER, new BitSet());

  private final LeaseTiming lease;
  private final long[] incarnations;
  private final Status[] statuses;
  private final long[] answered;
  private final BitSet inContact = new BitSet();
  private boolean changed = true;

  FailureDetector(Roster roster, LeaseTiming lease) {
    this.lease = lease;
    incarnations = new long[roster.size()];
    answered = new long[roster.size()];
    statuses = new Status[roster.size()];
    Arrays.fill(statuses, UNKNOWN);
  }

  /** Notes a heartbeat, and tells whether it is the first of its process. */
  boolean heard(int slot, Heartbeat heartbeat) {
    boolean first = incarnations[slot] != heartbeat.incarnation();
    if (first) {
      forget(slot);
      incarnations[slot] = heartbeat.incarnation();
    }
    changed |= !statuses[slot].equals(heartbeat.status());
    statuses[slot] = heartbeat.status();
    return first;
  }

  void answered(int slot, long sentAt, long now) {
    if (incarnations[slot] != 0 && now - sentAt >= 0 && now - sentAt < lease.silence()) {
      answered[slot] = sentAt;
      changed |= !inContact.get(slot);
      inContact.set(slot);
    }
  }

  void forget(int slot) {
    incarnations[slot] = 0;
    statuses[slot] = UNKNOWN;
    inContact.clear(slot);
    changed = true;
  }

  void dropSilent(long now) {
    for (int slot = inContact.nextSetBit(0); slot >= 0; slot = inContact.nextSetBit(slot + 1)) {
      if (now - answered[slot] >= lease.silence()) {
        inContact.clear(slot);
        changed = true;
      }
    }
  }

  /** Tells whether anything here is new since the last call. */
  boolean takeChange() {
    boolean was = changed;
    changed = false;
    return was;
  }

  boolean reaches(View.MemberId member) {
    return inContact.get(member.slot()) && incarnations[member.slot()] == member.incarnation();
  }

  /** Returns a copy of the slots in contact, which leaves out this member's own. */
  BitSet slots() {
    return (BitSet) inContact.clone();
  }

  View.MemberId idOf(int slot) {
    return new View.MemberId(slot, incarnations[slot]);
  }

  Status status(int slot) {
    return statuses[slot];
  }
}
