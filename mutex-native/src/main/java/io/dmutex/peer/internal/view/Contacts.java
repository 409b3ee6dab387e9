package io.dmutex.peer.internal.view;

import static io.dmutex.peer.internal.view.Signals.NO_LEADER;
import static io.dmutex.peer.internal.view.Signals.NO_VIEW;

import io.dmutex.peer.internal.view.Signals.Heartbeat;
import io.dmutex.peer.internal.view.Signals.Status;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The failure detector. A member is in contact while it answers this one's heartbeats, which shows
 * that both directions work. Being wrong here costs time, never safety.
 */
final class Contacts {
  private static final Status UNKNOWN = new Status(0, NO_VIEW, NO_LEADER, new BitSet());

  private final Lease lease;
  private final long[] incarnations;
  private final Status[] statuses;
  private final long[] answered;
  private final BitSet inContact = new BitSet();
  private boolean changed = true;

  Contacts(Roster roster, Lease lease) {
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

  boolean reaches(View.Seat seat) {
    return inContact.get(seat.slot()) && incarnations[seat.slot()] == seat.incarnation();
  }

  /** Returns a copy of the slots in contact, which leaves out this member's own. */
  BitSet slots() {
    return (BitSet) inContact.clone();
  }

  View.Seat seat(int slot) {
    return new View.Seat(slot, incarnations[slot]);
  }

  Status status(int slot) {
    return statuses[slot];
  }
}
