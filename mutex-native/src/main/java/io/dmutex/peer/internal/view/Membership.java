package io.dmutex.peer.internal.view;

import static io.dmutex.peer.internal.view.MemberMessages.NO_LEADER;
import static io.dmutex.peer.internal.view.MemberMessages.NO_VIEW;
import static io.dmutex.peer.internal.view.ViewLinks.OUTSIDE;

import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Fence;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.view.MemberMessages.Ack;
import io.dmutex.peer.internal.view.MemberMessages.Goodbye;
import io.dmutex.peer.internal.view.MemberMessages.Heartbeat;
import io.dmutex.peer.internal.view.MemberMessages.Propose;
import io.dmutex.peer.internal.view.MemberMessages.Referral;
import io.dmutex.peer.internal.view.MemberMessages.Status;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One member's failure layer. It takes the member from view to view, and renews its {@link
 * QuorumLease}.
 *
 * <pre>
 * State      Holds                  Next
 * out        none                   opening: it proposes or accepts a view
 * opening    kept; no new ones      open: the {@link Opening} ends
 * open       kept and granted       opening: it proposes or accepts a newer view
 * draining   kept, but not renewed  out: the quorum lease ends
 * </pre>
 *
 * <p>From opening or open it goes out if the quorum lease ends, or none is earned within a lease.
 * It goes to draining, which is no view but some lease left, if it must give way to {@link
 * ForeignMembers}, or if a suspension may have used up the lease.
 *
 * <p>Invariant: it is in at most one view, epochs only rise, and only messages and acknowledgements
 * of the present view count. Holds whose quorum lease has ended stay lost.
 *
 * <p>Whoever drives it calls {@link #checkLease} before each event and {@link #settle} after.
 */
public final class Membership {
  /** The layer above. */
  public interface Listener {
    /** The old view is over. Tell the new one's leader, now, of the locks that are held. */
    void installed(ViewLinks links);

    /** Everybody's holds are known and no outsider has any: locks may be requested and ended. */
    void opened();

    /** The quorum lease was renewed. */
    void renewed();

    /** The whole view has answered a heartbeat that was sent at that time. */
    void allAnswered(long sentAt);

    /** The member is in no view. Its holds last until its quorum lease runs out. */
    void leftView();

    /** The quorum lease has run out: every hold is lost. */
    void lapsed();

    /** A member of the view sent this. */
    void deliver(int rank, Message message);
  }

  private record Current(ViewLinks links, Opening opening, long installedAt) {}

  private final GroupConfig config;
  private final Roster roster;
  private final LeaseTiming lease;
  private final Environment environment;
  private final Listener listener;
  private final long incarnation;
  private final Fence fence = new Fence();
  private final TokenBound tokens;
  private final FailureDetector detector;
  private final Election election;
  private final QuorumLease quorumLease;
  private final Promises promises;
  private final ForeignMembers foreignMembers;
  private final SuspensionWatch suspensions;
  private @Nullable Current current;
  private Status announced = new Status(0, NO_VIEW, NO_LEADER, new BitSet());
  private long beatAt;
  private boolean beatAnswered;

  /** Starts a new incarnation. */
  public Membership(
      GroupConfig config, LeaseTiming lease, Environment environment, Listener listener) {
    this.config = config;
    roster = config.roster();
    this.lease = lease;
    this.environment = environment;
    this.listener = listener;
    incarnation = environment.newId();
    tokens = new TokenBound(fence, config.tokenFloor(), environment);
    detector = new FailureDetector(roster, lease);
    View.MemberId member = new View.MemberId(roster.self(), incarnation);
    election = new Election(roster, member, detector, lease, environment);
    quorumLease = new QuorumLease(roster, lease);
    promises = new Promises(lease, environment.now());
    foreignMembers = new ForeignMembers(config, lease, detector, environment);
    suspensions = new SuspensionWatch(environment);
    beatAt = environment.now() - lease.heartbeat();
  }

  /** Returns this member's count of fencing tokens. */
  public Fence fence() {
    return fence;
  }

  /** Returns the slots in this member's view, leader first; empty if it is in none. */
  public List<Integer> slotsInView() {
    return current == null
        ? List.of()
        : current.links().view().members().stream().map(View.MemberId::slot).toList();
  }

  /**
   * Returns what the view's tokens start above, once it is prepared. Of two views that open, the
   * later has the higher. Epochs do not promise that, since a restart forgets them.
   */
  public long tokenFloor() {
    return current == null ? 0 : current.opening().tokenFloor();
  }

  /** Tells whether there is enough of the quorum lease left to ask for a lock. */
  public boolean hasAmpleLease() {
    return current != null && quorumLease.isAmple(environment.now());
  }

  /** Returns when the quorum lease ends, if there is any. No hold is valid after that. */
  public long leaseEnd() {
    return quorumLease.until();
  }

  /** Returns until when the quorum lease may be relied on, which is sooner after a suspension. */
  public long trustedUntil() {
    return quorumLease.trustedUntil();
  }

  /** Notices a lapse. It comes first so that a late acknowledgement revives nothing. */
  public void checkLease() {
    long gap = suspensions.takeGap();
    quorumLease.noteSuspension(gap);
    long now = environment.now();
    if (quorumLease.lapses(now)) {
      leaveView();
      listener.lapsed();
    } else if (current != null && quorumLease.mayHaveLapsed(now)) {
      // After a real suspension its holds may have passed on, so it must not renew them. If the
      // clock was only set forward they are still in use, so it must not free them either.
      leaveView();
    } else if (gap > 0) {
      beat();
    }
  }

  /** Lets time pass. */
  public void tick() {
    long now = environment.now();
    detector.dropSilent(now);
    if (current != null && !quorumLease.isHeld() && now - current.installedAt() >= lease.length()) {
      // The view never earned a lease. Staying in it would keep foreign members waiting.
      leaveView();
    }
    if (election.leader() == NO_LEADER) {
      review();
    }
    // Ticks come a little early or late; half a tick keeps heartbeats on the same ones.
    boolean due = now - beatAt >= lease.heartbeat() - lease.tick() / 2;
    if (due || !offeredContacts().equals(announced.contacts())) {
      beat();
      if (current != null) {
        probe(current.links());
      }
    }
  }

  private void probe(ViewLinks links) {
    for (View.MemberId member : links.view().members()) {
      if (detector.reaches(member) && detector.status(member.slot()).view() == viewId()) {
        links.link(links.rankOf(member.slot())).probe();
      }
    }
  }

  /** Sends the next heartbeat now, unless the last one is still being answered. */
  public void hurry() {
    if (beatAnswered) {
      beat();
    }
  }

  /** Makes up for what a closed connection may have lost. */
  public void greet(int slot) {
    sendHeartbeat(slot, new Heartbeat(incarnation, environment.now(), announced));
    if (current != null && current.links().rankOf(slot) != OUTSIDE) {
      current.links().link(current.links().rankOf(slot)).probe();
    }
  }

  /** Tells everyone that this member has gone. Nothing may be held, or called, afterwards. */
  public void sayGoodbye() {
    foreignMembers.leaveView();
    for (int slot = 0; slot < roster.size(); slot++) {
      if (slot != roster.self()) {
        environment.send(slot, new Goodbye(incarnation, fence.highest()));
      }
    }
  }

  /** Handles another member's message. */
  public void receive(int slot, Message message) {
    if (message instanceof ReliableLink.Frame frame) {
      onFrame(slot, frame);
    } else if (message instanceof Heartbeat heartbeat) {
      onHeartbeat(slot, heartbeat);
    } else if (message instanceof Ack ack) {
      detector.answered(slot, ack.sentAt(), environment.now());
      onAck(slot, ack);
    } else if (message instanceof Propose propose
        && mayJoin()
        && election.accepts(propose.view())) {
      install(propose.view());
    } else if (message instanceof Referral referral) {
      foreignMembers.refer(referral.foreignMembers());
    } else if (message instanceof Goodbye goodbye) {
      tokens.raise(goodbye.highestToken());
      promises.cancel(goodbye.incarnation());
      detector.forget(slot);
    }
  }

  /** Returns what to say in a handshake. */
  public Presence presence() {
    return foreignMembers.presence(incarnation, quorumLease.isHeld(), tokens.highestIssued());
  }

  /** Handles a peer's handshake; see {@link ForeignMembers#meet}. */
  public void meet(GroupConfig theirs, Presence presence, long answered) {
    if (config.overlaps(theirs) && !config.isSameGroup(theirs)) {
      tokens.raise(presence.highestToken());
      foreignMembers.meet(theirs, presence, answered);
    }
  }

  /** Returns the addresses at which foreign members are, or may be. */
  public Set<Address> foreignAddresses() {
    return foreignMembers.toPoll();
  }

  /** Says which foreign member keeps this member from granting, if one does. */
  public @Nullable String obstacle() {
    return foreignMembers.obstacle();
  }

  /** Does everything that the last event made possible. */
  public void settle() {
    foreignMembers.review();
    if (current != null && foreignMembers.havePrecedence()) {
      leaveView();
    }
    if (detector.takeChange()) {
      review();
    }
    if (election.leader() != announced.leader() || viewId() != announced.view()) {
      beat();
    }
    while (current != null) {
      current.opening().advance(promises, foreignMembers, quorumLease, environment.now());
      Message message = current.links().nextToSelf();
      if (message == null) {
        return;
      }
      deliver(current, current.links().self(), message);
    }
  }

  private void review() {
    View proposal = mayJoin() ? election.review() : null;
    if (proposal != null) {
      install(proposal);
    }
  }

  /** A member that left its view first lets its quorum lease run out, and its holds with it. */
  private boolean mayJoin() {
    return !foreignMembers.havePrecedence() && (current != null || !quorumLease.isHeld());
  }

  /** A member that may not join claims to reach nobody, so that leaders leave it out. */
  private BitSet offeredContacts() {
    return mayJoin() ? detector.slots() : new BitSet();
  }

  private void leaveView() {
    current = null;
    election.leaveView();
    foreignMembers.leaveView();
    listener.leftView();
  }

  private void install(View view) {
    ViewLinks links = new ViewLinks(view, roster, environment);
    Opening opening = new Opening(links, roster.majority(), tokens);
    current = new Current(links, opening, environment.now());
    election.enterView(view);
    foreignMembers.enterView();
    quorumLease.enterView();
    promises.enterView(view, environment.now());
    listener.installed(links);
    opening.report();
    beat();
  }

  private void beat() {
    beatAt = environment.now();
    beatAnswered = false;
    announced = new Status(election.epoch(), viewId(), election.leader(), offeredContacts());
    Heartbeat heartbeat = new Heartbeat(incarnation, beatAt, announced);
    for (int slot = 0; slot < roster.size(); slot++) {
      if (slot != roster.self()) {
        sendHeartbeat(slot, heartbeat);
      }
    }
    foreignMembers.toPoll().forEach(environment::poll);
    onAck(roster.self(), new Ack(beatAt, viewId()));
  }

  private void sendHeartbeat(int slot, Heartbeat heartbeat) {
    environment.send(slot, heartbeat);
    List<Address> active = foreignMembers.activeAddresses();
    if (!active.isEmpty()) {
      environment.send(slot, new Referral(active));
    }
    if (current != null && election.awaits(slot) && current.links().rankOf(slot) != OUTSIDE) {
      environment.send(slot, new Propose(current.links().view()));
    }
  }

  private void onHeartbeat(int slot, Heartbeat heartbeat) {
    if (detector.heard(slot, heartbeat)) {
      greet(slot); // Only an answer to our own heartbeat shows that it hears us.
    }
    foreignMembers.heardFrom(slot);
    boolean together = current != null && heartbeat.status().view() == viewId();
    if (together) {
      promises.make(heartbeat.incarnation(), environment.now());
    }
    environment.send(slot, new Ack(heartbeat.sentAt(), together ? viewId() : NO_VIEW));
  }

  private void onAck(int slot, Ack ack) {
    if (current == null || ack.view() != viewId()) {
      return;
    }
    if (suspensions.mayPrecedeAGap(ack.sentAt())) {
      return;
    }
    if (quorumLease.acknowledge(slot, ack.sentAt(), environment.now())) {
      listener.renewed();
    }
    if (quorumLease.acknowledgedSince(ack.sentAt()) == current.links().size()) {
      beatAnswered |= ack.sentAt() - beatAt >= 0;
      listener.allAnswered(ack.sentAt());
    }
  }

  private void onFrame(int slot, ReliableLink.Frame frame) {
    if (current != null && current.links().rankOf(slot) != OUTSIDE) {
      int rank = current.links().rankOf(slot);
      Message message = current.links().link(rank).receive(frame);
      if (message != null) {
        deliver(current, rank, message);
      }
    }
  }

  private void deliver(Current view, int rank, Message message) {
    if (!(message instanceof Opening.Step step)) {
      listener.deliver(rank, message);
      return;
    }
    view.opening().receive(step);
    if (step instanceof Opening.Prepare) {
      beat(); // Everybody has installed the view by now, so this heartbeat earns a quorum lease in
      // it.
    } else if (step instanceof Opening.Open) {
      promises.viewOpened(environment.now());
      foreignMembers.viewOpened();
      listener.opened();
    }
  }

  private long viewId() {
    return current == null ? NO_VIEW : current.links().view().id();
  }
}
