package io.dmutex.cli.internal.process;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dmutex.Hold;
import java.util.concurrent.CompletableFuture;

/** Watches a command until it has ended: passes signals on, and stops it before its lock goes. */
public final class Supervisor {
  /** The variable that gives a command its hold's id, and marks the processes that it starts. */
  public static final String HOLD_VARIABLE = "DMUTEX_HOLD";

  /** As a {@code killAfter}: only a lost lock leads to KILL. */
  public static final long NEVER = Long.MAX_VALUE / 2;

  private static final long POLL = MILLISECONDS.toNanos(20);
  private static final long SURVEY_DELAY = MILLISECONDS.toNanos(300);
  private static final long SWEEP_DELAY = MILLISECONDS.toNanos(200);
  private static final long PATIENCE_AFTER_KILL = SECONDS.toNanos(5);

  /** How a command came to its end. */
  public enum Ending {
    /** By itself. */
    FINISHED,
    /** After a signal that asked it to. */
    SIGNALLED,
    /** It was stopped because the lock was lost, or about to be. */
    EVICTED,
    /** It should have been, but a process outlived KILL: another user's, or one that hangs. */
    SURVIVED
  }

  private final Process child;
  private final ProcessTree tree;
  private final Hold hold;
  private final Signals signals;
  private final long killAfter;
  private final long origin = System.nanoTime();
  private final Countdown countdown = new Countdown();

  private Ending ending = Ending.FINISHED;
  private long childEndedAt = NEVER;
  private boolean surveyed;
  private boolean swept;
  private boolean killed;
  private boolean askedToStop;
  private long killAt = NEVER;

  /** Takes a child that was started with {@link #HOLD_VARIABLE}, and the nanoseconds to KILL. */
  public Supervisor(Process child, Hold hold, Signals signals, long killAfter) {
    this.child = child;
    this.tree = new ProcessTree(child.toHandle(), HOLD_VARIABLE + "=" + hold.id());
    this.hold = hold;
    this.signals = signals;
    this.killAfter = Math.min(killAfter, NEVER);
  }

  /** Returns when the command has ended and, if it was asked to stop, all that it started. */
  public Ending await() throws InterruptedException {
    CompletableFuture<Void> done = new CompletableFuture<>();
    // The client frees a lost lock once its listeners return, or after a second at most.
    hold.onLost(
        loss -> {
          signals.wake();
          done.join();
        });
    child.onExit().thenRun(signals::wake);
    boolean watched = false;
    try {
      watch();
      watched = true;
      // A command that was killed behind our back has run, and --at-least must hold for it.
      return ending == Ending.SIGNALLED && !askedToStop ? Ending.FINISHED : ending;
    } finally {
      if (!watched) {
        tree.kill(); // Our own failure is about to free the lock.
      }
      done.complete(null);
    }
  }

  private void watch() throws InterruptedException {
    while (true) {
      watchLock();
      if (!child.isAlive() && isAllOver()) {
        return;
      }
      if (now() >= killAt) {
        killed = true;
        tree.kill();
        if (ending == Ending.EVICTED && now() - killAt > PATIENCE_AFTER_KILL && !tree.hasEnded()) {
          ending = Ending.SURVIVED;
          return;
        }
      }
      // A busy machine has no time for the first search once the lock is running out.
      if (!surveyed && now() > SURVEY_DELAY) {
        surveyed = true;
        tree.search();
      }
      signals.await(pause()).ifPresent(this::forward);
    }
  }

  private void watchLock() {
    long now = now();
    countdown.observe(now, hold.remainingValidity().toNanos());
    if (ending != Ending.EVICTED && countdown.isTimeToStop()) {
      ending = Ending.EVICTED;
      killAt = Math.min(killAt, now + countdown.grace());
      startKillTimer();
      tree.terminate();
    }
  }

  /** Given that the child has ended. What it leaves behind of its own accord is its business. */
  private boolean isAllOver() {
    // Its children may still be at work. And Ctrl-C may end it before we hear of ours.
    if (ending == Ending.FINISHED && Signal.stopped(child.exitValue())) {
      ending = Ending.SIGNALLED;
    }
    if (ending == Ending.FINISHED || tree.hasEnded()) {
      return true;
    }
    // A shell starts its background jobs with INT ignored. The delay lets our Ctrl-C arrive first.
    childEndedAt = Math.min(childEndedAt, now());
    if (!swept && now() - childEndedAt >= SWEEP_DELAY) {
      swept = true;
      startKillTimer();
      tree.terminateTheRest();
    }
    return false;
  }

  private void forward(Signal signal) {
    tree.forward(signal);
    if (signal.stops()) {
      askedToStop = true;
      ending = ending == Ending.FINISHED ? Ending.SIGNALLED : ending;
      startKillTimer();
    }
  }

  private void startKillTimer() {
    killAt = Math.min(killAt, now() + killAfter);
  }

  private long pause() {
    long pause = killed ? POLL : killAt - now();
    if (ending != Ending.FINISHED && !child.isAlive()) {
      pause = Math.min(pause, POLL); // Only the child's end wakes us.
    }
    return ending == Ending.EVICTED ? pause : Math.min(pause, countdown.nextLook(now()));
  }

  private long now() {
    return System.nanoTime() - origin;
  }
}
