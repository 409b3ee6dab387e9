package io.dmutex.comparison.failures;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.results.Interrupts;
import io.dmutex.comparison.subject.Job;
import io.dmutex.comparison.subject.Locks;
import io.dmutex.comparison.subject.Names;
import io.dmutex.comparison.subject.Subject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/**
 * Interrupts threads at random moments of an acquire, each on a name of its own, and then sees
 * which of the locks another client can get. In every second trial the lock is being handed over.
 */
final class Interruptions {
  private static final int TRIALS = 100;
  private static final long SEED = 1;

  /** Two or three round trips, so that the interrupts fall on every step of an acquire. */
  private static final long WINDOW_NANOS = 3 * Network.LAN.addedRoundTrip().toNanos();

  private final Locks victim;
  private final Locks other;
  private final Duration lease;
  private final SplittableRandom random = new SplittableRandom(SEED);

  Interruptions(Locks victim, Locks other, Duration lease) {
    this.victim = victim;
    this.other = other;
    this.lease = lease;
  }

  Interrupts measure(Subject subject) throws InterruptedException {
    int aborted = 0;
    List<Job<Boolean>> checks = new ArrayList<>();
    for (int trial = 0; trial < TRIALS; trial++) {
      String name = Names.unique();
      if (interrupt(name, trial % 2 == 1)) {
        aborted++;
      }
      checks.add(Job.call("checking a lock", () -> isFree(name)));
    }
    int leftHeld = 0;
    for (Job<Boolean> check : checks) {
      if (!check.await(lease)) {
        leftHeld++;
      }
    }
    return new Interrupts(subject, TRIALS, aborted, leftHeld);
  }

  /** Tells whether the acquire threw. One that returned is released as its caller would. */
  private boolean interrupt(String name, boolean handedOver) throws InterruptedException {
    Locks.Held earlier = handedOver ? other.named(name).acquire() : () -> {};
    CountDownLatch asking = new CountDownLatch(1);
    Semaphore interrupted = new Semaphore(0);
    Job<Boolean> caller = Job.call("an acquire", () -> aborts(name, asking, interrupted));
    asking.await();
    if (handedOver) {
      LockSupport.parkNanos(2 * WINDOW_NANOS);
    }
    long delay = random.nextLong(WINDOW_NANOS);
    Job<Boolean> interrupter =
        Job.run(
            "an interrupt",
            () -> {
              LockSupport.parkNanos(delay);
              caller.interrupt();
              interrupted.release();
            });
    earlier.release();
    interrupter.await(lease);
    return caller.await(lease.multipliedBy(2));
  }

  private boolean aborts(String name, CountDownLatch asking, Semaphore interrupted) {
    Locks.Named lock = victim.named(name);
    asking.countDown();
    Locks.Held held;
    try {
      held = lock.acquire();
    } catch (InterruptedException | RuntimeException e) {
      return true;
    }
    interrupted.acquireUninterruptibly();
    Thread.interrupted();
    held.release();
    return false;
  }

  /** Waits less than a lease, after which even a forgotten lock may have expired. */
  private boolean isFree(String name) throws InterruptedException {
    Thread.sleep(lease.toMillis() / 20); // A request of the victim's may still be on its way.
    return Job.run("taking a lock", () -> other.named(name).acquire().release())
        .within(lease.dividedBy(4))
        .isPresent();
  }
}
