package io.dmutex.internal.lease;

import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Carries one attempt's requests to one store: one at a time, repeated until it is answered. In the
 * end it removes whatever the attempt may have left there.
 *
 * <pre>
 * ACTIVE ──leave()──▶ LEAVING ──LEAVE is answered, needless or too late──▶ LEFT
 * </pre>
 *
 * <p>Invariant: LEAVE is sent only after every request that may create something has ended. So no
 * reordering on the way can leave anything behind it, but for a request that was given up.
 */
public final class Sender {
  /** What leaving found. */
  public enum Departure {
    /** The store confirmed that nothing is left. */
    CLEARED,
    /** The same, and the attempt certainly did not have the lock there. */
    NOT_HELD,
    /** The store was not asked, or did not answer before everything had expired anyway. */
    UNCONFIRMED
  }

  private enum State {
    ACTIVE,
    LEAVING,
    LEFT
  }

  private final LeaseDriver driver;
  private final LeaseAttempt attempt;
  private final int store;
  private State state = State.ACTIVE;
  private @Nullable Exchange current;
  private @Nullable Future<?> timer;

  /** Whether to send the next request as soon as the current one has ended. */
  private boolean sendAgain;

  private int failures;

  /** Whether the store may have a hold or a place of this attempt. */
  private boolean mayHaveStoredState;

  private boolean leaveMayHaveRun;
  private long leaveDeadline;

  /** Creates a sender for the driver's store with that index. */
  public Sender(LeaseAttempt attempt, int store) {
    this.driver = attempt.driver;
    this.attempt = attempt;
    this.store = store;
  }

  /** Returns the index of its store. */
  public int store() {
    return store;
  }

  /** Sends the attempt's next request, now or once the current one has ended. */
  public void send() {
    if (current != null) {
      sendAgain = true;
      return;
    }
    if (state == State.LEFT || driver.retries().contains(this)) {
      return;
    }
    sendAgain = false;
    if (state == State.ACTIVE) {
      StoreRequest next = attempt.nextRequest(this);
      if (next != null) {
        begin(next);
      }
    } else if (mayHaveStoredState && leaveDeadline - driver.scheduler().now() > 0) {
      begin(attempt.leaveRequest());
    } else {
      finish(Departure.UNCONFIRMED);
    }
  }

  /** Does the same, unless a request is under way. */
  public void sendIfIdle() {
    if (current == null) {
      send();
    }
  }

  /** Does the same after a delay, unless the heartbeat comes first. */
  public void sendAfter(long nanos) {
    cancelTimer();
    if (nanos < driver.intervals().heartbeat() * 3 / 2) {
      timer = driver.scheduler().after(nanos, this::sendIfIdle);
    }
  }

  /** Follows up on the answer "queued", for whatever no hint will announce. */
  public void pollAgainAfter(Reply queued) {
    if (driver.store(store).subscribedAfter(queued.sentAt())) {
      sendAgain = true;
    } else if (queued.pollAfter() > 0) {
      sendAfter(queued.pollAfter());
    }
  }

  /** Undoes {@link #sendAfter}. */
  public void cancelTimer() {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }

  /** Removes what the attempt may have left in the store, and then tells the attempt. */
  public void leave() {
    state = State.LEAVING;
    leaveDeadline = driver.scheduler().now() + attempt.leaveTimeout();
    cancelTimer();
    driver.retries().remove(this);
    if (current != null && (current.pending.cancel() || !current.asked.operation().mayCreate())) {
      current = null;
    }
    send();
  }

  private void begin(StoreRequest request) {
    Exchange exchange = new Exchange(request);
    current = exchange;
    exchange.pending = driver.store(store).send(request, exchange);
  }

  private void answered(StoreRequest asked, Reply reply) {
    failures = 0;
    boolean gone = reply.status() == Status.GONE;
    if (asked.operation().leaves() && reply.status() == Status.BROKEN) {
      attempt.reportBroken();
      finish(Departure.NOT_HELD);
      return;
    }
    if (asked.operation().leaves()) {
      finish(gone && !leaveMayHaveRun ? Departure.NOT_HELD : Departure.CLEARED);
      return;
    }
    mayHaveStoredState |= reply.status() != Status.BUSY;
    if (state == State.ACTIVE) {
      if (gone && asked.operation().equals(Operation.RENEW) && attempt.isHeld()) {
        // Only the store can tell whether it has forgotten the hold, or the hold has ended.
        begin(attempt.ask(Operation.RESTORE, asked.number(), asked.priority()));
        return;
      }
      attempt.answered(this, asked, reply);
    }
    if (sendAgain) {
      sendIfIdle();
    }
  }

  private void failed(StoreRequest asked, StoreFailure failure, boolean mayHaveRun) {
    mayHaveStoredState |= mayHaveRun;
    if (asked.operation().leaves()) {
      leaveMayHaveRun |= mayHaveRun;
      // A hold that has been passed on protects its heir, so nothing may take it for a leftover.
      mayHaveStoredState &=
          failure.kind() != StoreFailure.Kind.DENIED || asked.operation().equals(Operation.PASS);
    }
    failures++;
    if (state == State.ACTIVE) {
      attempt.failed(this, failure, failures);
    } else {
      attempt.listener.unreachable(failure);
    }
    // Most first failures are a connection that has closed, and a new one cures them.
    if (failures == 1 || (state == State.LEAVING && !mayHaveStoredState)) {
      sendIfIdle();
    } else if (current == null && state != State.LEFT) {
      driver.retries().add(this);
    }
  }

  private void finish(Departure departure) {
    state = State.LEFT;
    attempt.left(departure);
  }

  /** One request. Its end is ignored if the sender has stopped waiting for it. */
  private final class Exchange implements Callback<Reply> {
    final StoreRequest asked;
    Pending pending = () -> false;

    Exchange(StoreRequest asked) {
      this.asked = asked;
    }

    @Override
    public void answered(Reply reply) {
      if (equals(current)) {
        current = null;
        Sender.this.answered(asked, reply);
      }
    }

    @Override
    public void failed(StoreFailure failure, boolean mayHaveRun) {
      if (equals(current)) {
        current = null;
        Sender.this.failed(asked, failure, mayHaveRun);
      }
    }
  }
}
