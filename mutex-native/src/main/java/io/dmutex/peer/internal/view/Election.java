package io.dmutex.peer.internal.view;

import static io.dmutex.peer.internal.view.Signals.NO_LEADER;

import io.dmutex.peer.internal.view.Signals.Status;
import io.dmutex.peer.internal.view.View.Seat;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides who proposes which view. Any choice would be safe; these rules make the group settle.
 *
 * <p>A member is loyal to its view's leader while it reaches that leader and the leader has a
 * majority, and then ignores other proposals. Among members that have no leader, the first in the
 * list proposes.
 */
final class Election {
  private final Roster roster;
  private final Seat self;
  private final Contacts contacts;
  private final Lease lease;
  private final Environment environment;
  private @Nullable View view;
  private long epoch;
  private boolean leading;
  private long quietUntil;

  Election(Roster roster, Seat self, Contacts contacts, Lease lease, Environment environment) {
    this.roster = roster;
    this.self = self;
    this.contacts = contacts;
    this.lease = lease;
    this.environment = environment;
    quietUntil = environment.now();
  }

  long epoch() {
    return epoch;
  }

  /** Returns the slot that this member is loyal to, perhaps its own. */
  int leader() {
    if (leading) {
      return self.slot();
    }
    if (view == null || !contacts.reaches(view.leader())) {
      return NO_LEADER;
    }
    int slot = view.leader().slot();
    return contacts.status(slot).leader() == slot ? slot : NO_LEADER;
  }

  boolean accepts(View proposal) {
    return proposal.epoch() > epoch
        && proposal.seats().contains(self)
        && contacts.reaches(proposal.leader())
        && (leader() == NO_LEADER || leader() == proposal.leader().slot());
  }

  void enterView(View next) {
    view = next;
    epoch = next.epoch();
    leading = next.leader().equals(self);
  }

  void leaveView() {
    view = null;
    leading = false;
  }

  /** Tells whether a member has yet to install the view that this one leads. */
  boolean awaits(int slot) {
    return leading && contacts.status(slot).epoch() < epoch;
  }

  /** Returns the view that this member should propose now, if any. */
  @Nullable View review() {
    if (!leading && (leader() != NO_LEADER || environment.now() - quietUntil < 0)) {
      return null;
    }
    BitSet followers = possibleFollowers();
    if (followers == null) {
      if (leading) {
        leading = false;
        // Rivals that split the members between them must not try again in step.
        quietUntil = environment.now() + Math.floorMod(environment.random(), lease.heartbeat());
      }
      return null;
    }
    boolean due = leading ? !stillFits(followers) : followers.previousSetBit(self.slot()) < 0;
    return due ? propose(followers) : null;
  }

  private @Nullable BitSet possibleFollowers() {
    BitSet candidates = contacts.slots();
    for (int slot = 0; slot < roster.size(); slot++) {
      Status status = contacts.status(slot);
      boolean free = status.leader() == NO_LEADER || status.leader() == self.slot();
      if (!free || !status.contacts().get(self.slot())) {
        candidates.clear(slot);
      }
    }
    BitSet incumbents = new BitSet();
    if (view != null) {
      view.seats().stream().filter(contacts::reaches).forEach(seat -> incumbents.set(seat.slot()));
      incumbents.and(candidates);
    }
    return new Cliques(slot -> contacts.status(slot).contacts(), roster.majority() - 1)
        .find(candidates, incumbents);
  }

  private boolean stillFits(BitSet followers) {
    if (view == null || view.seats().size() != followers.cardinality() + 1) {
      return false;
    }
    for (Seat seat : view.seats().subList(1, view.seats().size())) {
      Status status = contacts.status(seat.slot());
      boolean movedOn = status.epoch() >= epoch && status.view() != view.id();
      if (movedOn || !followers.get(seat.slot()) || !contacts.reaches(seat)) {
        return false;
      }
    }
    return true;
  }

  private View propose(BitSet followers) {
    List<Seat> seats = new ArrayList<>(List.of(self));
    long highest = epoch;
    for (int slot = followers.nextSetBit(0); slot >= 0; slot = followers.nextSetBit(slot + 1)) {
      seats.add(contacts.seat(slot));
      highest = Math.max(highest, contacts.status(slot).epoch());
    }
    return new View(highest + 1, environment.newId(), seats);
  }
}
