package io.dmutex.peer.internal.view;

import static io.dmutex.peer.internal.view.Links.OUTSIDE;
import static io.dmutex.peer.internal.view.Signals.NO_LEADER;
import static io.dmutex.peer.internal.view.Signals.NO_VIEW;

import io.dmutex.peer.internal.algorithm.Fence;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.view.Signals.Ack;
import io.dmutex.peer.internal.view.Signals.Goodbye;
import io.dmutex.peer.internal.view.Signals.Heartbeat;
import io.dmutex.peer.internal.view.Signals.Propose;
import io.dmutex.peer.internal.view.Signals.Status;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One member's failure layer. It takes the member from view to view, and keeps its standing.
 *
 * <p>Whoever drives it calls {@link #checkStanding} before each event and {@link #settle} after.
 */
public final class Membership {
  /** The layer above. */
  public interface Listener {
    /** The old view is over. Tell the new one's leader, now, of the locks that are held. */
    void installed(Links links);

    /** Everybody's holds are known and no outsider has any: locks may be requested and ended. */
    void opened();

    /** Standing has grown. */
    void renewed();

    /** The whole view has answered a heartbeat that was sent at that time. */
    void allAnswered(long sentAt);

    /** Standing has run out: every hold is lost, and the member is in no view. */
    void lapsed();

    /** A member of the view sent this. */
    void deliver(int rank, Message message);
  }

  private record Current(Links links, Opening opening) {}

  private final Roster roster;
  private final Lease lease;
  private final Environment environment;
  private final Listener listener;
  private final long incarnation;
  private final Fence fence = new Fence();
  private final TokenFloor tokens;
  private final Contacts contacts;
  private final Election election;
  private final Standing standing;
  private final Promises promises;
  private @Nullable Current current;
  private Status announced = new Status(0, NO_VIEW, NO_LEADER, new BitSet());
  private long beatAt;
  private boolean beatAnswered;

  /** Starts a new incarnation. */
  public Membership(Roster roster, Lease lease, Environment environment, Listener listener) {
    this.roster = roster;
    this.lease = lease;
    this.environment = environment;
    this.listener = listener;
    incarnation = environment.newId();
    tokens = new TokenFloor(fence, environment);
    contacts = new Contacts(roster, lease);
    View.Seat seat = new View.Seat(roster.self(), incarnation);
    election = new Election(roster, seat, contacts, lease, environment);
    standing = new Standing(roster, lease);
    promises = new Promises(lease, environment.now());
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
        : current.links().view().seats().stream().map(View.Seat::slot).toList();
  }

  /** Tells whether there is enough standing left to ask for a lock. */
  public boolean hasAmpleStanding() {
    return standing.isAmple(environment.now());
  }

  /** Returns when standing ends, if there is any. */
  public long standingUntil() {
    return standing.until();
  }

  /** Notices a lapse. It comes first so that a late acknowledgement revives nothing. */
  public void checkStanding() {
    if (standing.lapses(environment.now())) {
      current = null;
      election.leaveView();
      listener.lapsed();
    }
  }

  /** Lets time pass. */
  public void tick() {
    long now = environment.now();
    contacts.dropSilent(now);
    if (election.leader() == NO_LEADER) {
      review();
    }
    // Ticks come a little early or late; half a tick keeps heartbeats on the same ones.
    boolean due = now - beatAt >= lease.heartbeat() - lease.tick() / 2;
    if (due || !contacts.slots().equals(announced.contacts())) {
      beat();
      if (current != null) {
        probe(current.links());
      }
    }
  }

  private void probe(Links links) {
    for (View.Seat seat : links.view().seats()) {
      if (contacts.reaches(seat) && contacts.status(seat.slot()).view() == viewId()) {
        links.link(links.rankOf(seat.slot())).probe();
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
    for (int slot = 0; slot < roster.size(); slot++) {
      if (slot != roster.self()) {
        environment.send(slot, new Goodbye(incarnation, fence.highest()));
      }
    }
  }

  /** Handles another member's message. */
  public void receive(int slot, Message message) {
    if (message instanceof Link.Frame frame) {
      onFrame(slot, frame);
    } else if (message instanceof Heartbeat heartbeat) {
      onHeartbeat(slot, heartbeat);
    } else if (message instanceof Ack ack) {
      contacts.answered(slot, ack.sentAt(), environment.now());
      onAck(slot, ack);
    } else if (message instanceof Propose propose && election.accepts(propose.view())) {
      install(propose.view());
    } else if (message instanceof Goodbye goodbye) {
      tokens.raise(goodbye.highestToken());
      promises.cancel(goodbye.incarnation());
      contacts.forget(slot);
    }
  }

  /** Does everything that the last event made possible. */
  public void settle() {
    if (contacts.takeChange()) {
      review();
    }
    if (election.leader() != announced.leader() || viewId() != announced.view()) {
      beat();
    }
    while (current != null) {
      current.opening().advance(promises, standing, environment.now());
      Message message = current.links().nextToSelf();
      if (message == null) {
        return;
      }
      deliver(current, current.links().self(), message);
    }
  }

  private void review() {
    View proposal = election.review();
    if (proposal != null) {
      install(proposal);
    }
  }

  private void install(View view) {
    Links links = new Links(view, roster, environment);
    Opening opening = new Opening(links, roster.majority(), tokens);
    current = new Current(links, opening);
    election.enterView(view);
    standing.enterView();
    promises.enterView(view, environment.now());
    listener.installed(links);
    opening.report();
    beat();
  }

  private void beat() {
    beatAt = environment.now();
    beatAnswered = false;
    announced = new Status(election.epoch(), viewId(), election.leader(), contacts.slots());
    Heartbeat heartbeat = new Heartbeat(incarnation, beatAt, announced);
    for (int slot = 0; slot < roster.size(); slot++) {
      if (slot != roster.self()) {
        sendHeartbeat(slot, heartbeat);
      }
    }
    onAck(roster.self(), new Ack(beatAt, viewId()));
  }

  private void sendHeartbeat(int slot, Heartbeat heartbeat) {
    environment.send(slot, heartbeat);
    if (current != null && election.awaits(slot) && current.links().rankOf(slot) != OUTSIDE) {
      environment.send(slot, new Propose(current.links().view()));
    }
  }

  private void onHeartbeat(int slot, Heartbeat heartbeat) {
    if (contacts.heard(slot, heartbeat)) {
      greet(slot); // Only an answer to our own heartbeat shows that it hears us.
    }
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
    if (standing.acknowledge(slot, ack.sentAt(), environment.now())) {
      listener.renewed();
    }
    if (standing.acknowledgedSince(ack.sentAt()) == current.links().size()) {
      beatAnswered |= ack.sentAt() - beatAt >= 0;
      listener.allAnswered(ack.sentAt());
    }
  }

  private void onFrame(int slot, Link.Frame frame) {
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
      beat(); // Everybody has installed the view by now, so this one earns standing in it.
    } else if (step instanceof Opening.Open) {
      promises.viewOpened(environment.now());
      listener.opened();
    }
  }

  private long viewId() {
    return current == null ? NO_VIEW : current.links().view().id();
  }
}
