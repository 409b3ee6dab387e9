package io.dmutex.peer.internal.node;

import static io.dmutex.peer.internal.node.GuestMessages.NO_SESSION;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.node.GuestMessages.Accept;
import io.dmutex.peer.internal.node.GuestMessages.Acquire;
import io.dmutex.peer.internal.node.GuestMessages.Dismiss;
import io.dmutex.peer.internal.node.GuestMessages.End;
import io.dmutex.peer.internal.node.GuestMessages.EndSession;
import io.dmutex.peer.internal.node.GuestMessages.Kind;
import io.dmutex.peer.internal.node.GuestMessages.Ping;
import io.dmutex.peer.internal.node.GuestMessages.Pong;
import io.dmutex.peer.internal.node.GuestMessages.Update;
import io.dmutex.peer.internal.node.GuestMessages.Welcome;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.peer.internal.view.LeaseTiming;
import io.dmutex.peer.internal.view.ReliableLink;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A member's side of its guests' sessions. A session begins with a Welcome, and each ping extends
 * it by a lease.
 *
 * <p>Invariant: a guest's holds are freed only when the guest says so, or when they can no longer
 * be valid: a lease after its last ping arrived, or when this member's quorum lease has ended.
 */
final class GuestRegistry {
  private static final String SHUTTING_DOWN = "its member is shutting down";
  private static final int MAX_SESSIONS = 10_000;
  private static final int MAX_QUERIES_PER_SESSION = 1_000;

  /**
   * While this many answers wait for a guest to read them, its requests are dropped. It sends them
   * again.
   */
  private static final int MAX_BACKLOG = 16 * ReliableLink.WINDOW;

  /** The member. */
  interface Host {
    /**
     * Returns the nanoseconds of quorum lease that guests may count on; zero if they should not.
     */
    long leaseLeft();

    List<Integer> grantingView();

    String whyNot();

    /** Returns null if it refuses. */
    @Nullable Attempt request(LockRequest request, LockListener listener, boolean hurried);

    void query(Query query, CompletableFuture<List<LockStatus>> answer);
  }

  private record Relayed(GuestRelay relay, Attempt attempt) {}

  private final class Session {
    final long id = environment.newId();
    final ReliableLink link = new ReliableLink(id, this::send);
    final Map<Long, Relayed> relays = new LinkedHashMap<>();
    final List<CompletableFuture<?>> queries = new ArrayList<>(0);
    int peer;
    long expiresAt;

    void send(Message message) {
      environment.send(peer, message);
    }
  }

  private final Host host;
  private final LeaseTiming lease;
  private final Environment environment;
  private final Map<Long, Session> sessions = new LinkedHashMap<>();
  private boolean closing;

  GuestRegistry(Host host, LeaseTiming lease, Environment environment) {
    this.host = host;
    this.lease = lease;
    this.environment = environment;
  }

  boolean isEmpty() {
    return sessions.isEmpty();
  }

  void receive(int peer, Message message) {
    if (message instanceof Ping ping) {
      onPing(peer, ping);
    } else if (message instanceof EndSession endSession
        && sessions.containsKey(endSession.session())) {
      end(sessions.get(endSession.session()));
    } else if (message instanceof ReliableLink.Frame frame) {
      Session session = sessions.get(frame.channel());
      if (session != null) {
        session.peer = peer;
        onFrame(session, frame);
      }
    }
  }

  void tick() {
    if (!sessions.isEmpty()) {
      long now = environment.now();
      sessions.values().stream()
          .filter(session -> session.expiresAt - now <= 0)
          .toList()
          .forEach(this::end);
    }
  }

  /** Sends every guest away. One that holds a lock may finish, until its validity ends. */
  void dismissAll() {
    closing = true;
    for (Session session : List.copyOf(sessions.values())) {
      session.send(new Dismiss(session.id, SHUTTING_DOWN));
      endWaiters(session);
      if (session.relays.isEmpty()) {
        end(session);
      }
    }
  }

  /**
   * Ends every session at once. That is safe after a lapse, since no guest's validity is longer.
   */
  void endAll() {
    List.copyOf(sessions.values()).forEach(this::end);
  }

  private void onPing(int peer, Ping ping) {
    long leaseLeft = host.leaseLeft();
    Session session = sessions.get(ping.session());
    if (ping.session() == NO_SESSION && leaseLeft > 0 && sessions.size() < MAX_SESSIONS) {
      Session fresh = new Session();
      sessions.put(fresh.id, fresh);
      extend(fresh, peer);
      fresh.send(new Welcome(new Pong(fresh.id, ping.sentAt(), leaseLeft, host.grantingView())));
    } else if (ping.session() == NO_SESSION) {
      String reason = leaseLeft > 0 ? "it has " + MAX_SESSIONS + " guests" : host.whyNot();
      environment.send(peer, new Dismiss(NO_SESSION, reason));
    } else if (session == null || closing) {
      String reason = closing ? SHUTTING_DOWN : "its member restarted, or gave it up";
      environment.send(peer, new Dismiss(ping.session(), reason));
    } else {
      extend(session, peer);
      session.send(new Pong(session.id, ping.sentAt(), leaseLeft, host.grantingView()));
      session.link.probe();
    }
  }

  private void extend(Session session, int peer) {
    session.peer = peer;
    session.expiresAt = environment.now() + lease.length();
  }

  private void onFrame(Session session, ReliableLink.Frame frame) {
    if (frame instanceof ReliableLink.Data && session.link.backlog() > MAX_BACKLOG) {
      return;
    }
    Message message = session.link.receive(frame);
    if (message instanceof Acquire acquire && !session.relays.containsKey(acquire.claim())) {
      GuestRelay relay = new GuestRelay(acquire.claim(), session.link);
      Attempt attempt = host.request(acquire.request(), relay, acquire.hurried());
      if (attempt != null) {
        session.relays.put(acquire.claim(), new Relayed(relay, attempt));
      }
    } else if (message instanceof Accept accept) {
      Relayed claim = session.relays.get(accept.claim());
      if (claim != null) {
        claim.relay().accept();
      }
    } else if (message instanceof End end) {
      Runnable answer = () -> session.link.send(new Update(end.claim(), Kind.ENDED, 0, ""));
      Relayed claim = session.relays.remove(end.claim());
      if (claim == null) {
        answer.run();
      } else {
        Attempt attempt = claim.attempt();
        (end.keepsMinHold() ? attempt.endKeepingMinHold() : attempt.end()).thenRun(answer);
      }
    } else if (message instanceof AdminQueries.Ask ask) {
      CompletableFuture<List<LockStatus>> answer = new CompletableFuture<>();
      session.queries.removeIf(CompletableFuture::isDone);
      session.queries.add(answer);
      if (session.queries.size() > MAX_QUERIES_PER_SESSION) {
        session.queries.remove(0).cancel(false);
      }
      answer.thenAccept(found -> AdminQueries.answer(ask.queryId(), found, session.link::send));
      host.query(ask.query(), answer);
    }
  }

  private void end(Session session) {
    sessions.remove(session.id);
    session.queries.forEach(pending -> pending.cancel(false));
    // Waiters go first, or the holds would be handed to them.
    endWaiters(session);
    session.relays.values().forEach(hold -> hold.attempt().endKeepingMinHold());
  }

  private void endWaiters(Session session) {
    for (Iterator<Relayed> all = session.relays.values().iterator(); all.hasNext(); ) {
      Relayed claim = all.next();
      if (!claim.relay().wasGranted()) {
        all.remove();
        claim.attempt().end();
      }
    }
  }
}
