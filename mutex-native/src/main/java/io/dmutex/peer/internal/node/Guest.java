package io.dmutex.peer.internal.node;

import static io.dmutex.peer.internal.node.GuestMessages.NO_SESSION;

import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.node.GuestMessages.Dismiss;
import io.dmutex.peer.internal.node.GuestMessages.EndSession;
import io.dmutex.peer.internal.node.GuestMessages.Ping;
import io.dmutex.peer.internal.node.GuestMessages.Pong;
import io.dmutex.peer.internal.node.GuestMessages.Update;
import io.dmutex.peer.internal.node.GuestMessages.Welcome;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.LeaseTiming;
import io.dmutex.peer.internal.view.Presence;
import io.dmutex.peer.internal.view.ReliableLink;
import io.dmutex.peer.internal.view.SuspensionWatch;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A process outside the list. It opens a session with the first member that welcomes it, its
 * <em>host</em>, and takes locks through that.
 *
 * <pre>
 * State        Means                       Next
 * searching    it pings every member       in session, on a Welcome
 * in session   it pings its host           dismissed; searching if the host is silent for half a
 *                                          lease and nothing is held
 * dismissed    the host will not renew     searching, once nothing is held
 * </pre>
 *
 * <p>A session also ends when its lease does, and its holds are lost. Invariant: that lease ends no
 * later than the host's quorum lease. If a ping is sent at S, and the host answers at R that it has
 * L left, the guest counts on S + L - drift &lt;= R + L.
 */
public final class Guest implements Node {
  private static final String NO_ANSWER = "no member answers";

  private final class Session {
    final int host;
    final long id;
    final ReliableLink link;
    long leaseEnd;

    /** For how long the machine may have been suspended since the last renewal. */
    long suspended;

    long answeredPingAt;
    List<Integer> view;

    /** Why the host will not extend the session. The session goes on until nothing is held. */
    @Nullable String dismissal;

    Session(int host, Pong welcome) {
      this.host = host;
      id = welcome.session();
      link = new ReliableLink(id, frame -> environment.send(host, frame));
      leaseEnd = lease.safeUntil(welcome.sentAt(), welcome.leaseLeft());
      answeredPingAt = welcome.sentAt();
      view = welcome.view();
    }

    long trustedUntil() {
      return leaseEnd - suspended;
    }

    long validUntil() {
      return trustedUntil() - lease.notice();
    }
  }

  private final int members;
  private final LeaseTiming lease;
  private final Environment environment;
  private final NotGrantingException.Diagnosis diagnosis;
  private final SuspensionWatch suspensions;
  private final AdminQueries queries = new AdminQueries();
  private final GuestClaims claims = new GuestClaims(queries);
  private @Nullable Session session;
  private String symptom = NO_ANSWER;
  private long pingedAt;
  private boolean left;

  /** Starts a guest that knows so many members, numbered from 0. */
  public Guest(
      int members,
      LeaseTiming lease,
      Environment environment,
      NotGrantingException.Diagnosis diagnosis) {
    this.members = members;
    this.lease = lease;
    this.environment = environment;
    this.diagnosis = diagnosis;
    suspensions = new SuspensionWatch(environment);
    pingedAt = environment.now();
  }

  @Override
  public Attempt request(LockRequest request, LockListener listener, boolean hurried) {
    checkLease();
    Attempt attempt = claims.add(request, listener, hurried);
    if (!sendNew()) {
      whyNotGranting().reportTo(listener);
    }
    return attempt;
  }

  @Override
  public void query(Query query, CompletableFuture<List<LockStatus>> answer) {
    queries.add(query, answer);
  }

  @Override
  public List<Integer> grantingView() {
    return session != null && isUsable(session) ? session.view : List.of();
  }

  @Override
  public int host() {
    return session == null ? GroupConfig.GUEST : session.host;
  }

  @Override
  public NotGrantingException whyNotGranting() {
    if (session == null) {
      return diagnosis.explain(symptom);
    }
    return diagnosis.explain(
        session.dismissal != null ? session.dismissal : "its member is silent, or is regrouping");
  }

  @Override
  public void receive(int member, Message message) {
    checkLease();
    if (message instanceof Welcome welcome) {
      onWelcome(member, welcome.pong());
    } else if (message instanceof Dismiss dismiss && dismiss.session() == NO_SESSION) {
      symptom = "a member turned this guest away: " + dismiss.reason();
    } else if (session == null) {
      return;
    } else if (message instanceof Dismiss dismiss && dismiss.session() == session.id) {
      session.dismissal = dismiss.reason();
    } else if (message instanceof Pong pong && pong.session() == session.id) {
      onPong(session, pong);
    } else if (message instanceof ReliableLink.Frame frame) {
      Message body = session.link.receive(frame);
      if (body instanceof Update update) {
        claims.receive(update, session.validUntil(), session.leaseEnd);
      } else if (body != null) {
        queries.receive(body);
      }
    }
    if (session != null && session.dismissal != null && !claims.holdsAny()) {
      moveOn(session.dismissal);
    }
  }

  @Override
  public void connectionChanged(int member) {
    if (!left && (session == null || session.host == member)) {
      ping(member);
    }
  }

  @Override
  public Presence presence() {
    return Presence.NONE;
  }

  @Override
  public void meet(GroupConfig theirs, Presence presence, long answered) {}

  @Override
  public Set<Address> foreignAddresses() {
    return Set.of();
  }

  @Override
  public void tick() {
    checkLease();
    queries.dropAbandoned();
    long now = environment.now();
    claims.tick(now);
    if (session == null) {
      lookForHost();
    } else if (now - pingedAt >= lease.heartbeat() - lease.tick() / 2) {
      pingedAt = now;
      if (now - session.answeredPingAt < lease.silence()) {
        ping(session.host);
      } else if (claims.holdsAny()) {
        // Holds cannot move to another host, so keep trying this one until they run out.
        ping(session.host);
        reportNotGranting();
      } else {
        moveOn("its member stopped answering");
      }
    }
  }

  @Override
  public CompletableFuture<Void> leave() {
    left = true;
    endSession("its client was closed");
    return CompletableFuture.completedFuture(null);
  }

  private void onWelcome(int member, Pong welcome) {
    Session offered = new Session(member, welcome);
    if (left
        || session != null
        || !isUsable(offered)
        || suspensions.mayPrecedeAGap(welcome.sentAt())) {
      environment.send(member, new EndSession(welcome.session()));
      return;
    }
    session = offered;
    symptom = NO_ANSWER;
    pingedAt = welcome.sentAt();
    queries.resume(offered.link::send, 1);
    sendNew();
  }

  private void onPong(Session current, Pong pong) {
    long until = lease.safeUntil(pong.sentAt(), pong.leaseLeft());
    if (until - current.leaseEnd > 0 && !suspensions.mayPrecedeAGap(pong.sentAt())) {
      current.leaseEnd = until;
      current.suspended = 0;
      current.answeredPingAt = pong.sentAt();
      current.view = pong.view();
      claims.renew(current.validUntil());
      sendNew();
    }
  }

  private boolean sendNew() {
    if (session == null || !isUsable(session)) {
      return false;
    }
    claims.sendNew(session.link);
    return true;
  }

  private boolean isUsable(Session candidate) {
    return candidate.dismissal == null
        && lease.isAmple(candidate.trustedUntil(), environment.now());
  }

  /** Comes first, so that a late answer revives nothing. */
  private void checkLease() {
    long gap = suspensions.takeGap();
    if (session != null && gap > 0) {
      session.suspended += gap;
      ping(session.host);
    }
    if (session != null && session.leaseEnd - environment.now() <= 0) {
      moveOn(
          Objects.requireNonNullElse(
              session.dismissal, "its member stopped answering, or lost contact with the group"));
    }
  }

  private void moveOn(String reason) {
    endSession(reason);
    lookForHost();
  }

  private void endSession(String reason) {
    if (session != null) {
      Session ended = session;
      session = null;
      queries.suspend();
      claims.endSession(reason);
      environment.send(ended.host, new EndSession(ended.id));
    }
  }

  private void lookForHost() {
    for (int member = 0; member < members && !left; member++) {
      ping(member);
    }
    reportNotGranting();
  }

  private void ping(int member) {
    environment.send(
        member, new Ping(session == null ? NO_SESSION : session.id, environment.now()));
    if (session != null) {
      session.link.probe();
    }
  }

  private void reportNotGranting() {
    if (!claims.isEmpty() || !queries.isEmpty()) {
      NotGrantingException cause = whyNotGranting();
      claims.reportToWaiters(cause);
      queries.report(cause);
    }
  }
}
