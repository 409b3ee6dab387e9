package io.dmutex.peer.internal.sim;

import io.dmutex.spi.Attempt;
import io.dmutex.spi.Holder;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import org.jspecify.annotations.Nullable;

/** An attempt that keeps validity as the engine does: on its process's clock, plus any sleep. */
public final class SimulatedAttempt implements LockListener {
  /** The id of every attempt, so that whichever holds a name can be broken. */
  public static final String ID = "simulated";

  private static final Holder HOLDER = new Holder("simulated", 1, "");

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
  private final String name;
  private final boolean waits;
  private Runnable onAnswer = () -> {};
  private @Nullable Attempt attempt;
  private State state = State.WAITING;
  private boolean ended;
  private long token;
  private long validUntil;

  SimulatedAttempt(SimulatedProcess process, SafetyChecker checker, String name, boolean waits) {
    this.process = process;
    this.checker = checker;
    this.name = name;
    this.waits = waits;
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

  String name() {
    return name;
  }

  @Override
  public void confirmed(long until) {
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
    if (waits) {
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
    return "the attempt of " + process + " on " + name;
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
    attempt =
        process
            .node()
            .request(new LockRequest(name, ID, HOLDER, waits, Long.MAX_VALUE), this, hurried);
  }

  void endNow() {
    if (!ended && attempt != null) {
      ended = true;
      checker.forget(this);
      attempt.end();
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
