package io.dmutex.peer.internal.view;

import static io.dmutex.peer.internal.view.MemberMessages.NO_LEADER;

import io.dmutex.peer.internal.view.MemberMessages.Status;
import io.dmutex.peer.internal.view.View.MemberId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides who proposes which view. Any choice would be safe; these rules make the group settle.
 *
 * <pre>
 * State        Means                                      Proposes                    Accepts
 * leading      it proposed its view, and has a majority   when its followers change   nothing
 * following    it reaches its leader, who is leading      never                       its leader's
 * leaderless   neither                                    if first of a majority      anyone's
 * </pre>
 *
 * <p>"First" is by the order of the list. Invariant: the epoch of each view that it installs is
 * higher than the last.
 */
final class Election {
  private final Roster roster;
  private final MemberId self;
  private final FailureDetector detector;
  private final LeaseTiming lease;
  private final Environment environment;
  private @Nullable View view;
  private long epoch;
  private boolean leading;
  private long quietUntil;

  Election(
      Roster roster,
      MemberId self,
      FailureDetector detector,
      LeaseTiming lease,
      Environment environment) {
    this.roster = roster;
    this.self = self;
    this.detector = detector;
    this.lease = lease;
    this.environment = environment;
    quietUntil = environment.now();
  }

  long epoch() {
    return epoch;
  }

  /** Returns the slot that this member follows, or its own if it leads. */
  int leader() {
    if (leading) {
      return self.slot();
    }
    if (view == null || !detector.reaches(view.leader())) {
      return NO_LEADER;
    }
    int slot = view.leader().slot();
    return detector.status(slot).leader() == slot ? slot : NO_LEADER;
  }

  boolean accepts(View proposal) {
    return proposal.epoch() > epoch
        && proposal.members().contains(self)
        && detector.reaches(proposal.leader())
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
    return leading && detector.status(slot).epoch() < epoch;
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
        // A random pause, so that two candidates that split the members do not collide again.
        quietUntil = environment.now() + Math.floorMod(environment.random(), lease.heartbeat());
      }
      return null;
    }
    boolean due = leading ? !stillFits(followers) : followers.previousSetBit(self.slot()) < 0;
    return due ? propose(followers) : null;
  }

  private @Nullable BitSet possibleFollowers() {
    BitSet candidates = detector.slots();
    for (int slot = 0; slot < roster.size(); slot++) {
      Status status = detector.status(slot);
      boolean free = status.leader() == NO_LEADER || status.leader() == self.slot();
      if (!free || !status.contacts().get(self.slot())) {
        candidates.clear(slot);
      }
    }
    BitSet incumbents = new BitSet();
    if (view != null) {
      view.members().stream()
          .filter(detector::reaches)
          .forEach(member -> incumbents.set(member.slot()));
      incumbents.and(candidates);
    }
    return new Cliques(slot -> detector.status(slot).contacts(), roster.majority() - 1)
        .find(candidates, incumbents);
  }

  private boolean stillFits(BitSet followers) {
    if (view == null || view.members().size() != followers.cardinality() + 1) {
      return false;
    }
    for (MemberId member : view.members().subList(1, view.members().size())) {
      Status status = detector.status(member.slot());
      boolean movedOn = status.epoch() >= epoch && status.view() != view.id();
      if (movedOn || !followers.get(member.slot()) || !detector.reaches(member)) {
        return false;
      }
    }
    return true;
  }

  private View propose(BitSet followers) {
    List<MemberId> members = new ArrayList<>(List.of(self));
    long highest = epoch;
    for (int slot = followers.nextSetBit(0); slot >= 0; slot = followers.nextSetBit(slot + 1)) {
      members.add(detector.idOf(slot));
      highest = Math.max(highest, detector.status(slot).epoch());
    }
    return new View(highest + 1, environment.newId(), members);
  }
}
