package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.algorithm.Algorithm;
import io.dmutex.peer.internal.algorithm.Fence;
import io.dmutex.peer.internal.algorithm.Group;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.peer.internal.view.Lease;
import io.dmutex.peer.internal.view.Links;
import io.dmutex.peer.internal.view.Membership;
import io.dmutex.peer.internal.view.Roster;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Ticket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A process on the list. It runs an algorithm in each view that the failure layer gives it. */
public final class Member implements Node {
  private final Scheme scheme;
  private final Roster roster;
  private final Lease lease;
  private final Environment environment;
  private final Trouble.Diagnosis diagnosis;
  private final String noMajority;
  private final Membership membership;
  private final Claims claims;
  private final Surveys surveys = new Surveys();
  private final Reception reception;
  private final CompletableFuture<Void> left = new CompletableFuture<>();
  private @Nullable InView view;
  private boolean open;
  private boolean leaving;
  private long renewedUntil;
  private long reportedAt;

  /** Starts a member that is in no view yet. */
  public Member(
      Scheme scheme,
      Roster roster,
      Lease lease,
      Environment environment,
      Trouble.Diagnosis diagnosis) {
    this.scheme = scheme;
    this.roster = roster;
    this.lease = lease;
    this.environment = environment;
    this.diagnosis = diagnosis;
    noMajority =
        "fewer than " + roster.majority() + " of its " + roster.size() + " members are in contact";
    membership = new Membership(roster, lease, environment, new Events());
    claims = new Claims(environment);
    reception = new Reception(new Services(), lease, environment);
    renewedUntil = environment.now();
    reportedAt = environment.now();
  }

  @Override
  public List<Integer> grantingView() {
    return isGranting() ? membership.slotsInView() : List.of();
  }

  @Override
  public Ticket request(Attempt attempt, boolean hurried) {
    membership.checkStanding();
    long id = add(attempt, hurried);
    settle();
    return () -> {
      handle(() -> claims.end(id));
      return CompletableFuture.completedFuture(Ticket.Ending.ENDED);
    };
  }

  @Override
  public void survey(Query query, CompletableFuture<List<Sighting>> answer) {
    handle(() -> surveys.add(query, answer));
  }

  @Override
  public void receive(int peer, Message message) {
    if (peer < roster.size()) {
      handle(() -> membership.receive(peer, message));
    } else {
      handle(() -> reception.receive(peer, message));
    }
  }

  @Override
  public void connectionChanged(int peer) {
    if (peer < roster.size()) {
      handle(() -> membership.greet(peer));
    }
  }

  @Override
  public void tick() {
    handle(
        () -> {
          membership.tick();
          reception.tick();
          surveys.dropAbandoned();
          if (!isGranting() && environment.now() - reportedAt >= lease.heartbeat()) {
            reportTrouble();
          }
        });
  }

  @Override
  public CompletableFuture<Void> leave() {
    handle(
        () -> {
          leaving = true;
          reception.dismissAll();
        });
    return left;
  }

  private void handle(Runnable event) {
    if (!left.isDone()) {
      membership.checkStanding();
      event.run();
      settle();
    }
  }

  private void settle() {
    if (left.isDone()) {
      return;
    }
    membership.settle();
    if (claims.hasUnsent() && isGranting()) {
      claims.sendNew();
      membership.settle();
    }
    if (claims.needsConfirmationSoon()) {
      membership.hurry();
    }
    if (leaving && reception.isEmpty()) {
      claims.closeView();
      claims.loseHolds("its member has shut down");
      membership.sayGoodbye();
      left.complete(null);
    }
  }

  private long add(Attempt attempt, boolean hurried) {
    if (claims.isFull()) {
      String limit = "a member takes at most " + Claims.LIMIT + " holds and waiters";
      new Trouble(limit, /* lasting= */ true).reportTo(attempt);
      return Claims.NONE;
    }
    if (!isGranting()) {
      trouble().reportTo(attempt);
    }
    return claims.add(attempt, hurried);
  }

  private boolean isGranting() {
    return open && !leaving && membership.hasAmpleStanding();
  }

  private long validUntil() {
    return membership.standingUntil() - lease.notice();
  }

  @Override
  public Trouble trouble() {
    return diagnosis.explain(
        membership.hasAmpleStanding()
            ? "the group is regrouping, which takes up to a lease after a start or a failure"
            : noMajority);
  }

  private void reportTrouble() {
    reportedAt = environment.now();
    if (!claims.isEmpty() || !surveys.isEmpty()) {
      Trouble trouble = trouble();
      claims.reportToWaiters(trouble);
      surveys.report(trouble);
    }
  }

  private void closeView() {
    open = false;
    view = null;
    claims.closeView();
    surveys.suspend();
    reportTrouble();
  }

  /** What this member does for its guests. */
  private final class Services implements Reception.Host {
    @Override
    public long standingLeft() {
      return leaving || !membership.hasAmpleStanding()
          ? 0
          : membership.standingUntil() - environment.now();
    }

    @Override
    public List<Integer> grantingView() {
      return Member.this.grantingView();
    }

    @Override
    public String whyNot() {
      return leaving ? "it is shutting down" : String.valueOf(trouble().getMessage());
    }

    @Override
    public long request(Attempt attempt, boolean hurried) {
      return add(attempt, hurried);
    }

    @Override
    public void end(long claim) {
      claims.end(claim);
    }

    @Override
    public void survey(Query query, CompletableFuture<List<Sighting>> answer) {
      surveys.add(query, answer);
    }
  }

  /** What this member does when the failure layer has news. */
  private final class Events implements Membership.Listener {
    @Override
    public void installed(Links links) {
      closeView();
      view = new InView(links);
      claims.handHoldsTo(view.algorithm);
    }

    @Override
    public void opened() {
      if (view != null) {
        open = true;
        claims.openView(view.algorithm);
        surveys.resume(view.links::sendToAll, view.size());
      }
    }

    @Override
    public void renewed() {
      // Hurried heartbeats can be many, and this visits every claim.
      if (validUntil() - renewedUntil >= lease.tick()) {
        renewedUntil = validUntil();
        claims.renew(renewedUntil);
      }
    }

    @Override
    public void allAnswered(long sentAt) {
      claims.confirmSentBy(sentAt, validUntil());
    }

    @Override
    public void lapsed() {
      closeView();
      claims.loseHolds("its member lost contact with a majority of the group");
      reception.endAll();
    }

    @Override
    public void deliver(int rank, Message message) {
      if (view != null) {
        view.deliver(rank, message);
      }
    }
  }

  /** One view, as its algorithm sees it. */
  private final class InView implements Group {
    final Links links;
    final RollCalls rollCalls;
    final Algorithm algorithm;

    InView(Links links) {
      this.links = links;
      rollCalls = new RollCalls(links);
      algorithm = scheme.start(this);
    }

    void deliver(int rank, Message message) {
      if (message instanceof Surveys.Ask ask) {
        List<Sighting> sightings = claims.answer(ask.query());
        Runnable answer = () -> Surveys.answer(ask.survey(), sightings, part -> send(rank, part));
        if (sightings.stream().anyMatch(sighting -> sighting.waiters() > 0)) {
          // A waiter that has been counted must be ahead of any later one, wherever that asks.
          rollCalls.then(answer);
        } else {
          answer.run();
        }
      } else if (!rollCalls.receive(rank, message) && !surveys.receive(message)) {
        algorithm.receive(rank, message);
      }
    }

    @Override
    public int self() {
      return links.self();
    }

    @Override
    public int size() {
      return links.size();
    }

    @Override
    public void send(int to, Message message) {
      links.send(to, message);
    }

    @Override
    public void afterRollCall(Runnable action) {
      rollCalls.then(action);
    }

    @Override
    public Fence fence() {
      return membership.fence();
    }

    @Override
    public void grant(long claim, long token) {
      fence().observe(token);
      claims.grant(claim, token, validUntil());
    }

    @Override
    public void busy(long claim) {
      claims.busy(claim);
    }
  }
}
