package io.dmutex.internal.lease;

import io.dmutex.internal.lease.StoreRequest.Priority;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import io.dmutex.spi.RestartWaitException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An attempt on one store: it takes a free lock, or queues until a release hands the lock over.
 *
 * <pre>
 * ASKING ──▶ QUEUED ──▶ GRANTED ──▶ HELD        and from each of them to OVER
 *    └──────────┼──────────▲         ▲
 *               └──────passed on─────┘
 * </pre>
 *
 * <p>Invariant: the store keeps the place, or the hold, until at least a lease after {@code
 * confirmedAt}. A hold that is handed over inherits the place's deadline, so this covers both.
 *
 * <p>A holder whose own client has the next place <em>passes</em> the lock on at once, and tells
 * the store afterwards. The heir's token is its ticket, and it takes over the holder's {@code
 * confirmedAt}. That is safe because the store keeps the holder's entry for at least that long:
 * nothing that the holder still sends can free the lock.
 */
final class QueueAttempt extends LeaseAttempt {
  private enum State {
    ASKING,
    QUEUED,
    /** The store has granted the lock, but a renewal must confirm that before the engine hears. */
    GRANTED,
    HELD,
    OVER
  }

  private final Sender sender = new Sender(this, 0);
  private final boolean replicated;
  private State state = State.ASKING;
  private long ticket;
  private long token;

  /** When the last request was sent that pushed the place's deadline, or the hold's, forward. */
  private long confirmedAt;

  /** From the last reply. A hint brings none, and is sent with a token only while this will do. */
  private @Nullable StoreState store;

  /** A grant that came before the reply which names its ticket; they use two connections. */
  private @Nullable Hint earlyHint;

  /** The id of this client's attempt that is directly ahead in the store's queue, or empty. */
  private String behind = "";

  /** The last attempt that was found to be directly behind. */
  private @Nullable QueueAttempt follower;

  /** Whether it has passed the lock on to its follower. */
  private boolean passedOn;

  /** Whether the lock was passed on to it, so that the store may not have it as the holder yet. */
  private boolean inherited;

  QueueAttempt(LeaseDriver driver, LockRequest request, LockListener listener, boolean replicated) {
    super(driver, request, listener);
    this.replicated = replicated;
  }

  @Override
  protected void start() {
    sender.send();
  }

  @Override
  protected void heartbeat(long now) {
    if (isDue(confirmedAt, now)) {
      sender.sendIfIdle();
    }
  }

  @Override
  protected void poll(int unused) {
    sender.send();
  }

  @Override
  protected void hinted(int unused, Hint hint) {
    boolean grant = hint.token() > 0;
    if (grant && state == State.QUEUED && hint.ticket() == ticket) {
      granted(hint.token(), /* byHint= */ true);
    } else if (grant && state == State.ASKING) {
      earlyHint = hint;
    } else if (!grant || state == State.QUEUED) {
      sender.send();
    }
  }

  @Override
  protected void leave() {
    passedOn = follower != null && mayPassTo(follower);
    state = State.OVER;
    if (passedOn) {
      listener.passedOn();
      Objects.requireNonNull(follower).inherit(confirmedAt, Objects.requireNonNull(store));
    }
    sender.leave();
  }

  @Override
  StoreRequest leaveRequest() {
    if (passedOn) {
      QueueAttempt heir = Objects.requireNonNull(follower);
      return new StoreRequest(
          Operation.PASS, heir.request, heir.token, Priority.URGENT, 0, request.id());
    }
    return inherited ? ask(Operation.LEAVE, token, Priority.URGENT) : super.leaveRequest();
  }

  @Override
  protected @Nullable StoreRequest nextRequest(Sender unused) {
    return switch (state) {
      case ASKING -> ask(request.waits() ? Operation.WAIT : Operation.TRY, 0, Priority.URGENT);
      case QUEUED -> ask(Operation.POLL, 0, Priority.ROUTINE);
      case GRANTED ->
          ask(Operation.RENEW, token, replicated ? Priority.REPLICATED : Priority.URGENT);
      case HELD -> ask(Operation.RENEW, token, Priority.ROUTINE);
      case OVER -> null;
    };
  }

  @Override
  protected void answered(Sender unused, StoreRequest asked, Reply reply) {
    store = reply.state();
    Status status = reply.status();
    boolean forWaiter =
        status == Status.GRANTED || status == Status.QUEUED || status == Status.PAUSED;
    if (forWaiter && !isWaiting()) {
      return; // A hint has overtaken this reply.
    }
    if (inherited && status == Status.GONE && asked.operation().equals(Operation.POLL)) {
      sender.send(); // That is about its place. A renewal shows what has become of its hold.
      return;
    }
    confirmedAt = reply.sentAt();
    switch (status) {
      case GRANTED -> granted(reply.number(), /* byHint= */ false);
      case QUEUED -> queued(reply);
      case PAUSED -> paused(reply);
      case DONE -> confirmed();
      case BUSY -> {
        state = State.OVER;
        listener.busy();
      }
      case BROKEN -> {
        state = State.OVER;
        reportBroken();
      }
      case GONE -> {
        state = State.OVER;
        listener.lost("it expired in the store, or was deleted or lost there");
      }
    }
  }

  @Override
  protected void failed(Sender unused, StoreFailure failure, int failures) {
    if (state != State.HELD && failure.isFinal(request.waits(), failures)) {
      state = State.OVER;
      listener.refused(failure);
    } else {
      listener.unreachable(failure);
    }
  }

  @Override
  protected void left(Sender.Departure departure) {
    boolean notHeld = token > 0 && departure == Sender.Departure.NOT_HELD;
    if (notHeld && passedOn) {
      Objects.requireNonNull(follower).poll(0); // The heir may have nothing to inherit.
    }
    follower = null; // Or a hold that the application keeps would keep all later ones in memory.
    ended(notHeld && !passedOn ? Ending.WAS_LOST : Ending.ENDED);
  }

  @Override
  protected boolean isHeld() {
    return state == State.HELD;
  }

  private boolean isWaiting() {
    return state == State.ASKING || state == State.QUEUED;
  }

  private void queued(Reply reply) {
    state = State.QUEUED;
    ticket = reply.number();
    behind = reply.behind();
    if (!behind.isEmpty() && driver.find(request.name(), behind) instanceof QueueAttempt ahead) {
      ahead.follower = this;
    }
    Hint hint = earlyHint;
    earlyHint = null;
    if (hint != null && hint.ticket() == ticket) {
      granted(hint.token(), /* byHint= */ true);
      return;
    }
    setQueued(true);
    sender.pollAgainAfter(reply);
    // In a restart wait it has a place too, but nobody is ahead to make the lock "busy".
    if (reply.status() == Status.QUEUED) {
      listener.confirmed(validUntil(confirmedAt));
    }
  }

  private boolean mayPassTo(QueueAttempt next) {
    // With less left, the heir could not ride out a stall until its first heartbeat.
    boolean recentlyConfirmed =
        validUntil(confirmedAt) - driver.scheduler().now() >= driver.intervals().lease() / 2;
    return driver.passes()
        && state == State.HELD
        && recentlyConfirmed
        && next.state == State.QUEUED
        && next.behind.equals(request.id())
        && next.ticket > token
        && takesPartInPassing()
        && next.takesPartInPassing();
  }

  /** Every other grant or release counts only once the store has dealt with it. */
  private boolean takesPartInPassing() {
    return request.isExclusive()
        && request.minHoldMillis() == 0
        && Objects.requireNonNull(store).restartWait() == null;
  }

  private void inherit(long holdConfirmedAt, StoreState holdersStore) {
    // The holder may have heard of a token floor since this attempt's last reply.
    if (holdersStore.fencingToken(ticket) > Objects.requireNonNull(store).fencingToken(ticket)) {
      store = holdersStore;
    }
    state = State.GRANTED;
    inherited = true;
    token = ticket;
    confirmedAt = holdConfirmedAt;
    setQueued(false);
    sender.cancelTimer();
    confirmed();
  }

  private void paused(Reply reply) {
    if (request.waits()) {
      queued(reply);
    }
    if (isWaiting() && !sitsOutRestartWait()) {
      sender.send(); // The wait has ended since the store answered.
    }
  }

  private void granted(long drawn, boolean byHint) {
    state = State.GRANTED;
    token = drawn;
    setQueued(false);
    sender.cancelTimer();
    if (!request.isExclusive() && !driver.store(0).isSubscribed()) {
      driver.pollFirstWaiter(request.name(), 0); // It may have been let in with this one.
    }
    long left = validUntil(confirmedAt) - driver.scheduler().now();
    if (replicated) {
      listener.unreachable(
          new StoreFailure(
              StoreFailure.Kind.POSTPONED, "the replicas have not acknowledged the grant"));
      sender.send();
    } else if (left < driver.intervals().lease() * 3 / 8
        || driver.store(0).subscribedAfter(confirmedAt)) {
      // The grant is nearly over, or may be from a new primary that missed the last heartbeat.
      sender.send();
    } else if (byHint && request.minHoldMillis() > 0) {
      sender.send(); // The renewal records the minimum hold.
    } else {
      confirmed();
    }
  }

  /** A grant during a restart wait is from an old snapshot, or from a process that ignores it. */
  private void confirmed() {
    if (state != State.GRANTED) {
      listener.confirmed(validUntil(confirmedAt));
    } else if (!sitsOutRestartWait()) {
      state = State.HELD;
      reportGrant(
          token, Objects.requireNonNull(store).fencingToken(token), validUntil(confirmedAt));
    }
  }

  /** If the store is in its restart wait, says so, and asks again when that is over. */
  private boolean sitsOutRestartWait() {
    RestartWaitException wait = Objects.requireNonNull(store).restartWait();
    if (wait != null) {
      sender.sendAfter(wait.timeLeft().toNanos());
      listener.unreachable(wait);
    }
    return wait != null;
  }
}
