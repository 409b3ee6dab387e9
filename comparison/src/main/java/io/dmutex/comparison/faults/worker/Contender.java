package io.dmutex.comparison.faults.worker;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.comparison.faults.history.Clock;
import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A thread that takes one lock again and again. Alone, it adds one to that lock's counter; under a
 * shared hold or a permit, it reads the counter twice. For some exclusive turns it brings a crowd
 * of further threads, so that the lock passes on inside the process.
 */
final class Contender {
  /** The threads of a crowd, with the contender's own. */
  private static final int CROWD = 5;

  /** A fault aims at this grant of a crowd: it has its client's threads before and behind it. */
  private static final int MIDDLE = 3;

  private static final Duration CROWDS_HOLD = Duration.ofMillis(2);

  private interface Work {
    void run() throws InterruptedException;
  }

  private final String worker;
  private final int number;
  private final String lock;
  private final Set<HoldKind> holds;
  private final Duration lease;
  private final Clock clock;
  private final Random dice;
  private final Locks locks;
  private final Channel channel;
  private final CountDownLatch stop = new CountDownLatch(1);
  private final Thread thread = new Thread(() -> untilClosed(this::contend), "contender");
  private volatile boolean clientIsClosing;

  Contender(Message.Setup setup, int number, long seed, Locks locks, Channel channel) {
    this.number = number;
    this.locks = locks;
    this.channel = channel;
    worker = setup.name();
    lock = Locks.NAMES.get(number % Locks.NAMES.size());
    holds = setup.holds();
    lease = Duration.ofMillis(setup.leaseMillis());
    clock = new Clock(setup.clockOrigin());
    dice = new Random(seed);
  }

  void start() {
    thread.start();
  }

  /** Lets the present turn be the last. */
  void stop(boolean closing) {
    clientIsClosing = closing;
    stop.countDown();
  }

  void awaitEnd() throws InterruptedException {
    thread.join();
  }

  private void untilClosed(Work work) {
    try {
      work.run();
    } catch (InterruptedException | RuntimeException e) {
      if (!(clientIsClosing && e instanceof IllegalStateException)) {
        throw new IllegalStateException(e);
      }
    }
  }

  private void contend() throws InterruptedException {
    do {
      takeTurn();
    } while (!stop.await(upTo(lease.dividedBy(3)).toNanos(), NANOSECONDS));
  }

  private void takeTurn() throws InterruptedException {
    Duration maxWait = chooseWait();
    Optional<Form> focus = channel.focusOn(lock);
    Form form = focus.orElseGet(() -> HoldKind.anyOf(holds, dice).ordinary(lease, dice));
    // A client gathers only plain exclusive calls that have time to wait.
    if (form.equals(Form.EXCLUSIVE) && maxWait.compareTo(lease) >= 0 && dice.nextBoolean()) {
      takeTurnInCrowd(maxWait);
      return;
    }
    Optional<WatchedHold> hold = ask(number, form, maxWait);
    if (hold.isPresent()) {
      // While everyone asks for permits, they are kept for so long that they run out.
      boolean scarce = focus.isPresent() && form.isPermit();
      work(hold.get(), form, lease.dividedBy(scarce ? 4 : 25), /* mayStay= */ true);
    }
  }

  /** The contender asks last, so that the thread whose progress is checked is a gathered one. */
  private void takeTurnInCrowd(Duration maxWait) throws InterruptedException {
    AtomicInteger grants = new AtomicInteger();
    List<Thread> others = new ArrayList<>();
    for (int i = 1; i < CROWD; i++) {
      int other = number + i * Worker.THREADS;
      others.add(new Thread(() -> untilClosed(() -> holdBriefly(other, maxWait, grants)), "crowd"));
    }
    others.forEach(Thread::start);
    try {
      holdBriefly(number, maxWait, grants);
    } finally {
      for (Thread other : others) {
        other.join();
      }
    }
  }

  private void holdBriefly(int caller, Duration maxWait, AtomicInteger grants)
      throws InterruptedException {
    Optional<WatchedHold> hold = ask(caller, Form.EXCLUSIVE, maxWait);
    if (hold.isPresent()) {
      work(hold.get(), Form.EXCLUSIVE, CROWDS_HOLD, grants.incrementAndGet() == MIDDLE);
    }
  }

  private Optional<WatchedHold> ask(int caller, Form form, Duration maxWait)
      throws InterruptedException {
    // A call that does not wait is bounded by the client's time-out, which is a lease here.
    long limit = Clock.micros(maxWait.isZero() ? lease : maxWait);
    Event.Ask ask = new Event.Ask(worker, caller, lock, clock.now(), limit, form);
    return WatchedHold.ask(locks, ask, maxWait, clock, channel::report);
  }

  /** Most calls queue; some try once, and some give up about when a grant could arrive. */
  private Duration chooseWait() {
    return switch (dice.nextInt(8)) {
      case 0 -> Duration.ZERO;
      case 1 -> upTo(lease.dividedBy(40)).plusMillis(1);
      default -> lease.plus(upTo(lease));
    };
  }

  /** Finishes even if the hold was lost, as a holder does that is paused just after its check. */
  private void work(WatchedHold hold, Form form, Duration longest, boolean mayStay)
      throws InterruptedException {
    String id = hold.id();
    Message.Answer read = channel.ask(id, new Message.Read(id, lock, form, hold.token(), mayStay));
    if (read.accepted()) {
      boolean lost = hold.awaitLoss(upTo(longest));
      while (!lost && channel.mustStay(id) && hold.isValid()) {
        lost = hold.awaitLoss(lease.dividedBy(16));
      }
      channel.ask(
          id,
          form.isExclusive()
              ? new Message.Write(id, lock, hold.token(), read.value() + 1)
              : new Message.Read(id, lock, form, hold.token(), false));
    }
    hold.release(lease);
  }

  private Duration upTo(Duration most) {
    return Duration.ofNanos(dice.nextLong(most.toNanos()));
  }
}
