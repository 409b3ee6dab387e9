package io.dmutex.peer.internal.sim;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.spi.Attempt;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import org.jspecify.annotations.Nullable;

/** An attempt that keeps validity as the engine does: on its process's clock, plus any sleep. */
public final class SimulatedAttempt implements LockListener {
  /** What the attempt has heard. */
  public enum State {
    WAITING,
    GRANTED,
    BUSY,
    LOST,
    REFUSED
  }

  private final SimulatedProcess process;
  private final SafetyChecker checker;
  private final LockRequest request;
  private Runnable onAnswer = () -> {};
  private @Nullable Attempt attempt;
  private State state = State.WAITING;
  private boolean ended;
  private boolean waived;
  private boolean queued;
  private long token;
  private long validUntil;

  SimulatedAttempt(SimulatedProcess process, SafetyChecker checker, LockRequest request) {
    this.process = process;
    this.checker = checker;
    this.request = request;
  }

  /** Returns what it has heard. */
  public State state() {
    return state;
  }

  /** Returns the grant's token, or zero. */
  public long token() {
    return token;
  }

  /** Tells whether its holder may be in the critical section. */
  public boolean isValid() {
    return isHeld() && remaining() > 0;
  }

  /** Tells whether it was told that it waits behind others, which ends a short wait as "busy". */
  public boolean wasQueued() {
    return queued;
  }

  /** Runs the action when the attempt stops waiting, or now if it has. */
  public void onAnswer(Runnable action) {
    onAnswer = action;
    if (state != State.WAITING) {
      action.run();
    }
  }

  /** Releases or withdraws. */
  public void end() {
    process.step(this::endNow);
  }

  /** Ends it as the engine does a grant that has reached no caller: with its minimum hold. */
  public void discard() {
    waiveMinimum();
    process.step(() -> endNow(/* keepsMinimum= */ false));
  }

  String name() {
    return request.name();
  }

  String id() {
    return request.id();
  }

  int limit() {
    return request.limit();
  }

  /** Returns the nanoseconds of minimum hold that it may count on. */
  long minimum() {
    return waived ? 0 : MILLISECONDS.toNanos(request.minHoldMillis());
  }

  void waiveMinimum() {
    waived = true;
  }

  @Override
  public void confirmed(long until) {
    queued |= state == State.WAITING;
    if (isValid() && until + process.slept() - validUntil > 0) {
      validUntil = until + process.slept();
    }
  }

  @Override
  public void granted(long grantedToken, long until) {
    if (ended || state != State.WAITING) {
      return;
    }
    if (until + process.slept() - process.nowWithSleep() <= 0) {
      answer(State.LOST);
      return;
    }
    token = grantedToken;
    validUntil = until + process.slept();
    checker.admit(this);
    answer(State.GRANTED);
  }

  @Override
  public void busy() {
    if (request.waits()) {
      throw new Violation(this + " waits, but was told that the lock is busy");
    }
    answer(State.BUSY);
  }

  @Override
  public void lost(String reason) {
    answer(State.LOST);
  }

  @Override
  public void unreachable(Throwable cause) {}

  @Override
  public void refused(Throwable cause) {
    answer(State.REFUSED);
  }

  @Override
  public String toString() {
    return id() + " of " + process + " on " + name();
  }

  SimulatedProcess process() {
    return process;
  }

  /** Tells whether it was granted, and has been neither released nor told otherwise. */
  boolean isHeld() {
    return state == State.GRANTED && !ended && process.isAlive();
  }

  /** Tells whether it was granted and not released. A holder that is told needs time to stop. */
  boolean mayBeInside() {
    return token > 0 && !ended && process.isAlive();
  }

  long remaining() {
    return validUntil - process.nowWithSleep();
  }

  void send(boolean hurried) {
    checker.watch(this);
    attempt = process.node().request(request, this, hurried);
  }

  void endNow() {
    endNow(/* keepsMinimum= */ token > 0 && request.minHoldMillis() > 0);
  }

  private void endNow(boolean keepsMinimum) {
    if (!ended && attempt != null) {
      ended = true;
      checker.forget(this);
      if (keepsMinimum) {
        attempt.endKeepingMinHold();
      } else {
        attempt.end();
      }
    }
  }

  private void answer(State news) {
    boolean first = state == State.WAITING;
    state = news;
    if (first && !ended) {
      onAnswer.run();
    }
  }
}
