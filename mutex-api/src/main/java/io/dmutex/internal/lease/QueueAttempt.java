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
 *    └─────────────────────▲
 * </pre>
 *
 * <p>Invariant: the store keeps the place, or the hold, until at least a lease after {@code
 * confirmedAt}. A hold that is handed over inherits the place's deadline, so this covers both.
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
    state = State.OVER;
    sender.leave();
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
    ended(token > 0 && departure == Sender.Departure.NOT_HELD ? Ending.WAS_LOST : Ending.ENDED);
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
