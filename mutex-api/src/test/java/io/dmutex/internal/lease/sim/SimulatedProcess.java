package io.dmutex.internal.lease.sim;

import io.dmutex.internal.concurrent.Suspensions;
import io.dmutex.internal.engine.SingleThread;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** A machine with one thread and a clock of its own. It can pause, be suspended and crash. */
final class SimulatedProcess implements SingleThread {
  private final Timeline time;
  private final long origin;

  /** How fast its clock runs beside the true one. */
  private final double rate;

  private final Suspensions suspensions;
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private long stoppedUntil = Long.MIN_VALUE / 2;
  private long suspendedUntil;
  private long slept;
  private boolean crashed;

  SimulatedProcess(Timeline time, Random random) {
    this.time = time;
    origin = random.nextLong();
    rate = 0.98 + 0.04 * random.nextDouble();
    suspensions = new Suspensions(this, () -> (now() - origin + sleptSoFar()) / 1_000_000);
  }

  /** Runs nothing for a while, as in a long garbage collection. */
  void pause(long nanos) {
    stoppedUntil = Math.max(stoppedUntil, time.now() + nanos);
    time.after(nanos, this::runTasks);
  }

  /** Does the same while its monotonic clock stands still. */
  void suspend(long nanos) {
    if (suspendedUntil <= time.now()) {
      suspendedUntil = time.now() + nanos;
      slept += nanos;
      pause(nanos);
    }
  }

  void crash() {
    crashed = true;
  }

  /** Tells whether it has been running without a break for that long. */
  boolean hasRunFor(long nanos) {
    return !crashed && stoppedUntil + nanos <= time.now();
  }

  @Override
  public long now() {
    return origin + (long) ((time.now() - sleptSoFar()) * rate);
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    time.after(0, this::runTasks);
  }

  @Override
  public Future<?> after(long nanos, Runnable task) {
    FutureTask<Void> timer = new FutureTask<>(() -> {}, null);
    fireAt(now() + Math.min(nanos, Long.MAX_VALUE / 8), timer, task);
    return timer;
  }

  @Override
  public Suspensions suspensions() {
    return suspensions;
  }

  @Override
  public void stop(long nanos) {
    crash();
  }

  private long sleptSoFar() {
    return slept - Math.max(0, suspendedUntil - time.now());
  }

  private void fireAt(long deadline, Future<?> timer, Runnable task) {
    if (crashed || timer.isCancelled()) {
      return;
    }
    if (deadline - now() > 0) {
      time.after((long) ((deadline - now()) / rate) + 1000, () -> fireAt(deadline, timer, task));
    } else {
      execute(
          () -> {
            if (!timer.isCancelled()) {
              task.run();
            }
          });
    }
  }

  private void runTasks() {
    while (hasRunFor(0) && !tasks.isEmpty()) {
      tasks.remove().run();
    }
  }
}
