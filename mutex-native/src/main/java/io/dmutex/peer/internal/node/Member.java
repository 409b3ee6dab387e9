package io.dmutex.peer.internal.node;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Algorithm;
import io.dmutex.peer.internal.algorithm.Fence;
import io.dmutex.peer.internal.algorithm.Group;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.LeaseTiming;
import io.dmutex.peer.internal.view.Membership;
import io.dmutex.peer.internal.view.Presence;
import io.dmutex.peer.internal.view.Roster;
import io.dmutex.peer.internal.view.ViewLinks;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Attempt.Ending;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A process on the list. It runs an algorithm in each view that its {@link Membership} installs.
 *
 * <pre>
 * State          Means                                          New requests
 * not granting   no view is open, or little lease is left       wait, and are told why
 * granting       a view is open, with ample quorum lease        go to the algorithm
 * leaving        closed; its guests may still have holds        wait
 * left           it has said goodbye, and ignores every event
 * </pre>
 *
 * <p>Invariant: no hold, its own or a guest's, is valid beyond its quorum lease.
 */
public final class Member implements Node {
  private final Scheme scheme;
  private final Roster roster;
  private final LeaseTiming lease;
  private final Environment environment;
  private final NotGrantingException.Diagnosis diagnosis;
  private final String noMajority;
  private final Membership membership;
  private final MemberClaims claims;
  private final AdminQueries queries = new AdminQueries();
  private final MinimumHolds minimums;
  private final GuestRegistry guests;
  private final CompletableFuture<Void> left = new CompletableFuture<>();
  private @Nullable InView view;
  private boolean open;
  private boolean leaving;
  private long renewedUntil;
  private long reportedAt;

  /** Starts a member that is in no view yet. */
  public Member(
      GroupConfig config,
      LeaseTiming lease,
      Environment environment,
      NotGrantingException.Diagnosis diagnosis) {
    scheme = config.scheme();
    roster = config.roster();
    this.lease = lease;
    this.environment = environment;
    this.diagnosis = diagnosis;
    noMajority =
        "fewer than " + roster.majority() + " of its " + roster.size() + " members are in contact";
    membership = new Membership(config, lease, environment, new Events());
    claims = new MemberClaims(environment);
    minimums = new MinimumHolds(claims, queries, lease, environment, this::handle);
    guests = new GuestRegistry(new Services(), lease, environment);
    renewedUntil = environment.now();
    reportedAt = environment.now();
  }

  @Override
  public List<Integer> grantingView() {
    return isGranting() ? membership.slotsInView() : List.of();
  }

  @Override
  public int host() {
    return roster.self();
  }

  @Override
  public Attempt request(LockRequest request, LockListener listener, boolean hurried) {
    membership.checkLease();
    Attempt attempt = add(request, listener, hurried);
    settle();
    if (attempt == null) {
      return () -> completedFuture(Ending.ENDED);
    }
    return new Attempt() {
      @Override
      public CompletableFuture<Ending> end() {
        return handleEnd(attempt::end);
      }

      @Override
      public CompletableFuture<Ending> endKeepingMinHold() {
        return handleEnd(attempt::endKeepingMinHold);
      }
    };
  }

  @Override
  public void query(Query query, CompletableFuture<List<LockStatus>> answer) {
    handle(() -> queries.add(query, answer));
  }

  @Override
  public void receive(int peer, Message message) {
    if (peer < roster.size()) {
      handle(() -> membership.receive(peer, message));
    } else {
      handle(() -> guests.receive(peer, message));
    }
  }

  @Override
  public void connectionChanged(int peer) {
    if (peer < roster.size()) {
      handle(() -> membership.greet(peer));
    }
  }

  @Override
  public Presence presence() {
    return membership.presence();
  }

  @Override
  public void meet(GroupConfig theirs, Presence presence, long answered) {
    handle(() -> membership.meet(theirs, presence, answered));
  }

  @Override
  public Set<Address> foreignAddresses() {
    return membership.foreignAddresses();
  }

  @Override
  public void tick() {
    handle(
        () -> {
          membership.tick();
          guests.tick();
          claims.tick();
          minimums.tick();
          queries.dropAbandoned();
          if (!isGranting() && environment.now() - reportedAt >= lease.heartbeat()) {
            reportNotGranting();
          }
        });
  }

  @Override
  public CompletableFuture<Void> leave() {
    handle(
        () -> {
          leaving = true;
          guests.dismissAll();
        });
    return left;
  }

  private void handle(Runnable event) {
    if (!left.isDone()) {
      membership.checkLease();
      event.run();
      settle();
    }
  }

  private CompletableFuture<Ending> handleEnd(Supplier<CompletableFuture<Ending>> end) {
    if (left.isDone()) {
      return completedFuture(Ending.ENDED);
    }
    membership.checkLease();
    CompletableFuture<Ending> ending = end.get();
    settle();
    return ending;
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
    if (leaving && guests.isEmpty()) {
      claims.closeView();
      claims.loseHolds("its member has shut down");
      membership.sayGoodbye();
      left.complete(null);
    }
  }

  /** Returns null if it refuses. */
  private @Nullable Attempt add(LockRequest request, LockListener listener, boolean hurried) {
    if (claims.isFull()) {
      String limit = "a member takes at most " + MemberClaims.MAX_CLAIMS + " holds and waiters";
      new NotGrantingException(limit, /* lasting= */ true).reportTo(listener);
      return null;
    }
    if (!isGranting()) {
      whyNotGranting().reportTo(listener);
    }
    if (request.minHoldMillis() > 0) {
      return minimums.add(request, listener, hurried);
    }
    long id = claims.add(request, listener, hurried, listener instanceof GuestRelay);
    return () -> {
      claims.end(id);
      return completedFuture(Ending.ENDED);
    };
  }

  private boolean isGranting() {
    return open && !leaving && membership.hasAmpleLease();
  }

  private long validUntil() {
    return membership.trustedUntil() - lease.notice();
  }

  @Override
  public NotGrantingException whyNotGranting() {
    String symptom =
        membership.hasAmpleLease()
            ? "the group is regrouping, which takes up to a lease after a start or a failure"
            : noMajority;
    return diagnosis.explain(Objects.requireNonNullElse(membership.obstacle(), symptom));
  }

  private void reportNotGranting() {
    reportedAt = environment.now();
    if (!claims.isEmpty() || !queries.isEmpty()) {
      NotGrantingException cause = whyNotGranting();
      claims.reportToWaiters(cause);
      queries.report(cause);
    }
  }

  private void closeView() {
    open = false;
    view = null;
    claims.closeView();
    minimums.closeView();
    queries.suspend();
    reportNotGranting();
  }

  /** What this member does for its guests. */
  private final class Services implements GuestRegistry.Host {
    @Override
    public long leaseLeft() {
      return leaving || !membership.hasAmpleLease()
          ? 0
          : membership.trustedUntil() - environment.now();
    }

    @Override
    public List<Integer> grantingView() {
      return Member.this.grantingView();
    }

    @Override
    public String whyNot() {
      return leaving ? "it is shutting down" : String.valueOf(whyNotGranting().getMessage());
    }

    @Override
    public @Nullable Attempt request(LockRequest request, LockListener listener, boolean hurried) {
      return add(request, listener, hurried);
    }

    @Override
    public void query(Query query, CompletableFuture<List<LockStatus>> answer) {
      queries.add(query, answer);
    }
  }

  /** What this member does when the failure layer has news. */
  private final class Events implements Membership.Listener {
    @Override
    public void installed(ViewLinks links) {
      closeView();
      view = new InView(links);
      claims.handHoldsTo(view.algorithm);
      minimums.enterView(links, view.barrier, view.algorithm);
    }

    @Override
    public void opened() {
      if (view != null) {
        open = true;
        claims.openView(view.algorithm);
        minimums.openView(membership.tokenFloor());
        queries.resume(view.links::sendToAll, view.size());
      }
    }

    @Override
    public void renewed() {
      // Renewing walks every claim, and early heartbeats can be frequent: do it once a tick at
      // most.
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
    public void leftView() {
      closeView();
    }

    @Override
    public void lapsed() {
      claims.loseHolds("its member lost contact with a majority of the group");
      guests.endAll();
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
    final ViewLinks links;
    final FlushBarrier barrier;
    final Algorithm algorithm;

    InView(ViewLinks links) {
      this.links = links;
      barrier = new FlushBarrier(links);
      algorithm = scheme.start(this);
    }

    void deliver(int rank, Message message) {
      if (minimums.receive(message, links, membership.tokenFloor())) {
        return;
      }
      if (message instanceof AdminQueries.Ask ask) {
        List<LockStatus> statuses =
            ask.query().kind() == Query.Kind.BREAK
                ? claims.revoke(ask.query(), membership.leaseEnd())
                : claims.answer(ask.query());
        Runnable answer =
            () -> AdminQueries.answer(ask.queryId(), statuses, part -> send(rank, part));
        if (statuses.stream().anyMatch(status -> status.waiters() > 0)) {
          // A caller that sees a waiter counted, and then asks for the lock at any member, must
          // queue behind it. So let the waiter's request arrive everywhere before answering.
          barrier.then(answer);
        } else {
          answer.run();
        }
      } else if (!barrier.receive(rank, message) && !queries.receive(message)) {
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
    public void sendToOthers(Message message) {
      links.sendToOthers(message);
    }

    @Override
    public void afterFlush(Runnable action) {
      barrier.then(action);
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
