package io.dmutex.cli.internal.process;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dmutex.Hold;
import io.dmutex.cli.internal.system.Children;
import io.dmutex.cli.internal.system.Launcher;
import io.dmutex.cli.internal.text.Word;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Runs a command until its work has ended: passes signals on, and stops it before its lock goes.
 *
 * <p>The state is the {@link Ending} that the work is heading for. It only moves down that list.
 * Invariant: while any work runs, a {@link Watchdog} is set to kill it before the lock can pass on.
 */
public final class Supervisor {
  /** The variable that gives a command its hold's id, and marks the processes that it starts. */
  private static final String HOLD_VARIABLE = "DMUTEX_HOLD";

  /** As a {@code killAfter}: only a lost lock leads to KILL. */
  public static final long NEVER = Long.MAX_VALUE / 2;

  private static final int RUNNING = -1;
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

  private final Launcher launcher;
  private final Watchdog watchdog;
  private final ProcessTree tree;
  private final Hold hold;
  private final Signals signals;
  private final long killAfter;
  private final boolean leaveDaemons;
  private final long origin = System.nanoTime();
  private final Countdown countdown = new Countdown();

  private Ending ending = Ending.FINISHED;
  private long child;
  private int exitStatus = RUNNING;
  private long childEndedAt = NEVER;
  private boolean surveyed;
  private boolean swept;
  private boolean killed;
  private long killAt = NEVER;

  /**
   * Prepares to run one command.
   *
   * @param killAfter the time from a signal that asks work to end until KILL
   * @param leaveDaemons whether the work has ended when the command itself has, of its own accord
   */
  public Supervisor(
      Launcher launcher, Hold hold, Signals signals, Duration killAfter, boolean leaveDaemons) {
    this.launcher = launcher;
    this.hold = hold;
    this.signals = signals;
    this.killAfter = Math.min(killAfter.toNanos(), NEVER);
    this.leaveDaemons = leaveDaemons;
    Marks marks = new Marks(HOLD_VARIABLE + "=" + hold.id(), launcher.lifeline());
    this.watchdog = new Watchdog(launcher, marks);
    this.tree = new ProcessTree(marks, watchdog::owns);
  }

  /** Starts the command with these variables added, and returns when its work has ended. */
  public Ending run(List<Word> command, Map<String, Word> variables)
      throws Launcher.Failure, InterruptedException {
    CompletableFuture<Void> done = new CompletableFuture<>();
    Thread self = Thread.currentThread();
    // The client frees a lost lock once its listeners return, or after a second at most. If it is
    // lost already, the listener runs on this thread.
    hold.onLost(
        loss -> {
          signals.wake();
          if (!Thread.currentThread().equals(self)) {
            done.join();
          }
        });
    signals.wakeOnChildren();
    boolean watched = false;
    try {
      start(command, variables);
      watch();
      watched = true;
    } finally {
      // Our own failure is about to free the lock.
      for (long until = now() + PATIENCE_AFTER_KILL;
          !watched && !tree.hasEnded() && now() < until; ) {
        tree.kill();
      }
      watchdog.cancel();
      done.complete(null);
    }
    // If we were paused, the command may have ended on the watchdog's TERM, even with 0.
    if (ending != Ending.SURVIVED && watchdog.hasFired()) {
      return Ending.EVICTED;
    }
    return ending;
  }

  /** Returns the status of the command that has ended, as a shell would show it. */
  public int exitStatus() {
    return exitStatus;
  }

  private void start(List<Word> command, Map<String, Word> variables) throws Launcher.Failure {
    Map<String, Word> all = new HashMap<>(variables);
    all.put(HOLD_VARIABLE, Word.of(hold.id()));
    watchLock();
    hold.ensureValid();
    child = launcher.startCommand(command, all);
    tree.add(child);
    watchdog.outdate(); // It knows only the marks, which the command may shed.
  }

  private void watch() throws InterruptedException {
    while (true) {
      collectChildren();
      watchLock();
      if (exitStatus != RUNNING && isAllOver()) {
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

  private void collectChildren() {
    Map<Long, Integer> statuses = Children.collect();
    watchdog.notice(statuses);
    int status = statuses.getOrDefault(child, Children.STOPPED);
    if (exitStatus == RUNNING && status != Children.STOPPED) {
      exitStatus = status;
      watchdog.outdate(); // Its background jobs no longer descend from it.
    }
  }

  private void watchLock() {
    long now = now();
    countdown.observe(now, hold.remainingValidity().toNanos());
    if (ending != Ending.EVICTED && !countdown.isTimeToStop() && !watchdog.hasFired()) {
      setWatchdog(countdown.watchdogDeadline(), Math.min(killAfter, countdown.watchdogGrace()));
      return;
    }
    // A hold that is broken while it runs out brings KILL forward.
    killAt = Math.min(killAt, now + countdown.grace());
    if (ending != Ending.EVICTED) {
      ending = Ending.EVICTED;
      startKillTimer();
      tree.terminate();
    }
    if (now() < killAt) {
      setWatchdog(killAt, Watchdog.KILL_ONLY);
    }
  }

  private void setWatchdog(long deadline, long grace) {
    if (!watchdog.isSetTo(origin + deadline, countdown.tolerance())) {
      watchdog.set(origin + deadline, grace, tree.roots());
    }
  }

  /** Given that the child has ended. */
  private boolean isAllOver() {
    // Its children may still be at work. And Ctrl-C may end it before we hear of ours.
    if (ending == Ending.FINISHED && Signal.stopped(exitStatus)) {
      ending = Ending.SIGNALLED;
    }
    if (ending == Ending.FINISHED) {
      return leaveDaemons || tree.hasEnded();
    }
    if (tree.hasEnded()) {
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
    if (signal.stops()) {
      tree.forward(signal);
      ending = ending == Ending.FINISHED ? Ending.SIGNALLED : ending;
      startKillTimer();
    } else if (exitStatus == RUNNING) {
      Children.signal(child, signal.number());
    }
  }

  private void startKillTimer() {
    killAt = Math.min(killAt, now() + killAfter);
  }

  private long pause() {
    long pause = killed ? POLL : killAt - now();
    if (ending != Ending.FINISHED && exitStatus != RUNNING) {
      pause = Math.min(pause, POLL); // Only the end of a child of ours wakes us.
    }
    return ending == Ending.EVICTED ? pause : Math.min(pause, countdown.nextLook(now()));
  }

  private long now() {
    return System.nanoTime() - origin;
  }
}
