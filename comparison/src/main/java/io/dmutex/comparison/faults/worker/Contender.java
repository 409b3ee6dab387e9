package io.dmutex.comparison.faults.worker;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.comparison.faults.history.Clock;
import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;

/**
 * A thread that takes one lock again and again. Alone, it adds one to that lock's counter; under a
 * shared hold or a permit, it reads the counter twice.
 */
final class Contender {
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
  private final Thread thread = new Thread(this::contend, "contender");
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

  private void contend() {
    try {
      do {
        takeTurn();
      } while (!stop.await(upTo(lease.dividedBy(3)).toNanos(), NANOSECONDS));
    } catch (InterruptedException | RuntimeException e) {
      if (!(clientIsClosing && e instanceof IllegalStateException)) {
        throw new IllegalStateException(e);
      }
    }
  }

  private void takeTurn() throws InterruptedException {
    Duration maxWait = chooseWait();
    // A call that does not wait is bounded by the client's time-out, which is a lease here.
    long limit = Clock.micros(maxWait.isZero() ? lease : maxWait);
    Optional<Form> focus = channel.focusOn(lock);
    Form form = focus.orElseGet(() -> HoldKind.anyOf(holds, dice).ordinary(lease, dice));
    Event.Ask ask = new Event.Ask(worker, number, lock, clock.now(), limit, form);
    Optional<WatchedHold> hold = WatchedHold.ask(locks, ask, maxWait, clock, channel::report);
    if (hold.isPresent()) {
      // While everyone asks for permits, they are kept for so long that they run out.
      boolean scarce = focus.isPresent() && form.isPermit();
      work(hold.get(), form, lease.dividedBy(scarce ? 4 : 25));
      hold.get().release(lease);
    }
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
  private void work(WatchedHold hold, Form form, Duration longest) throws InterruptedException {
    String id = hold.id();
    Message.Answer read = channel.ask(id, new Message.Read(id, lock, form, hold.token(), true));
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
  }

  private Duration upTo(Duration most) {
    return Duration.ofNanos(dice.nextLong(most.toNanos()));
  }
}
