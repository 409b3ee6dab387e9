package io.dmutex.peer.internal.node;

import static io.dmutex.peer.internal.node.Visits.NO_VISIT;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.node.Visits.Dismiss;
import io.dmutex.peer.internal.node.Visits.Farewell;
import io.dmutex.peer.internal.node.Visits.News;
import io.dmutex.peer.internal.node.Visits.Ping;
import io.dmutex.peer.internal.node.Visits.Pong;
import io.dmutex.peer.internal.node.Visits.Welcome;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.peer.internal.view.Lease;
import io.dmutex.peer.internal.view.Link;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Ticket;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A process outside the list. It visits the first member that welcomes it, and borrows that host's
 * standing: its holds are valid from when it sent a heartbeat, for as long as the host had left.
 */
public final class Guest implements Node {
  private static final String NO_ANSWER = "no member answers";

  private final class Visit {
    final int host;
    final long id;
    final Link link;
    long standingUntil;
    long answeredPingAt;
    List<Integer> view;

    /** Why the host will not extend the visit. It lasts while a hold does. */
    @Nullable String dismissal;

    Visit(int host, Pong welcome) {
      this.host = host;
      id = welcome.visit();
      link = new Link(id, frame -> environment.send(host, frame));
      standingUntil = lease.safeUntil(welcome.sentAt(), welcome.standingLeft());
      answeredPingAt = welcome.sentAt();
      view = welcome.view();
    }

    long validUntil() {
      return standingUntil - lease.notice();
    }
  }

  private final int members;
  private final Lease lease;
  private final Environment environment;
  private final Trouble.Diagnosis diagnosis;
  private final GuestClaims claims = new GuestClaims();
  private final Surveys surveys = new Surveys();
  private @Nullable Visit visit;
  private String symptom = NO_ANSWER;
  private long pingedAt;
  private boolean left;

  /** Starts a guest that knows so many members, numbered from 0. */
  public Guest(int members, Lease lease, Environment environment, Trouble.Diagnosis diagnosis) {
    this.members = members;
    this.lease = lease;
    this.environment = environment;
    this.diagnosis = diagnosis;
    pingedAt = environment.now();
  }

  @Override
  public Ticket request(Attempt attempt, boolean hurried) {
    checkStanding();
    long id = claims.add(attempt, hurried);
    if (!sendNew()) {
      trouble().reportTo(attempt);
    }
    return () -> claims.end(id);
  }

  @Override
  public void survey(Query query, CompletableFuture<List<Sighting>> answer) {
    surveys.add(query, answer);
  }

  @Override
  public List<Integer> grantingView() {
    return visit != null && isUsable(visit) ? visit.view : List.of();
  }

  @Override
  public Trouble trouble() {
    if (visit == null) {
      return diagnosis.explain(symptom);
    }
    return diagnosis.explain(
        visit.dismissal != null ? visit.dismissal : "its member is silent, or is regrouping");
  }

  @Override
  public void receive(int member, Message message) {
    checkStanding();
    if (message instanceof Welcome welcome) {
      onWelcome(member, welcome.pong());
    } else if (message instanceof Dismiss dismiss && dismiss.visit() == NO_VISIT) {
      symptom = "a member turned this guest away: " + dismiss.reason();
    } else if (visit == null) {
      return;
    } else if (message instanceof Dismiss dismiss && dismiss.visit() == visit.id) {
      visit.dismissal = dismiss.reason();
    } else if (message instanceof Pong pong && pong.visit() == visit.id) {
      onPong(visit, pong);
    } else if (message instanceof Link.Frame frame) {
      Message body = visit.link.receive(frame);
      if (body instanceof News news) {
        claims.receive(news, visit.validUntil());
      } else if (body != null) {
        surveys.receive(body);
      }
    }
    if (visit != null && visit.dismissal != null && !claims.holdsAny()) {
      moveOn(visit.dismissal);
    }
  }

  @Override
  public void connectionChanged(int member) {
    if (!left && (visit == null || visit.host == member)) {
      ping(member);
    }
  }

  @Override
  public void tick() {
    checkStanding();
    surveys.dropAbandoned();
    long now = environment.now();
    if (visit == null) {
      lookForHost();
    } else if (now - pingedAt >= lease.heartbeat() - lease.tick() / 2) {
      pingedAt = now;
      if (now - visit.answeredPingAt < lease.silence()) {
        ping(visit.host);
      } else if (claims.holdsAny()) {
        // Holds cannot move, so they get every chance.
        ping(visit.host);
        reportTrouble();
      } else {
        moveOn("its member stopped answering");
      }
    }
  }

  @Override
  public CompletableFuture<Void> leave() {
    left = true;
    endVisit("its client was closed");
    return CompletableFuture.completedFuture(null);
  }

  private void onWelcome(int member, Pong welcome) {
    Visit offered = new Visit(member, welcome);
    if (left || visit != null || !isUsable(offered)) {
      environment.send(member, new Farewell(welcome.visit()));
      return;
    }
    visit = offered;
    symptom = NO_ANSWER;
    pingedAt = welcome.sentAt();
    surveys.resume(offered.link::send, 1);
    sendNew();
  }

  private void onPong(Visit current, Pong pong) {
    long until = lease.safeUntil(pong.sentAt(), pong.standingLeft());
    if (until - current.standingUntil > 0) {
      current.standingUntil = until;
      current.answeredPingAt = pong.sentAt();
      current.view = pong.view();
      claims.renew(current.validUntil());
      sendNew();
    }
  }

  private boolean sendNew() {
    if (visit == null || !isUsable(visit)) {
      return false;
    }
    claims.sendNew(visit.link);
    return true;
  }

  private boolean isUsable(Visit candidate) {
    return candidate.dismissal == null && lease.isAmple(candidate.standingUntil, environment.now());
  }

  /** Comes first, so that a late answer revives nothing. */
  private void checkStanding() {
    if (visit != null && visit.standingUntil - environment.now() <= 0) {
      moveOn(
          Objects.requireNonNullElse(
              visit.dismissal, "its member stopped answering, or lost contact with the group"));
    }
  }

  private void moveOn(String reason) {
    endVisit(reason);
    lookForHost();
  }

  private void endVisit(String reason) {
    if (visit != null) {
      Visit ended = visit;
      visit = null;
      surveys.suspend();
      claims.endVisit(reason);
      environment.send(ended.host, new Farewell(ended.id));
    }
  }

  private void lookForHost() {
    for (int member = 0; member < members && !left; member++) {
      ping(member);
    }
    reportTrouble();
  }

  private void ping(int member) {
    environment.send(member, new Ping(visit == null ? NO_VISIT : visit.id, environment.now()));
    if (visit != null) {
      visit.link.probe();
    }
  }

  private void reportTrouble() {
    if (!claims.isEmpty() || !surveys.isEmpty()) {
      Trouble trouble = trouble();
      claims.reportToWaiters(trouble);
      surveys.report(trouble);
    }
  }
}
