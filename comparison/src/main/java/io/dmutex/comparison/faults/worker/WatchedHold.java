package io.dmutex.comparison.faults.worker;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.MutexUnavailableException;
import io.dmutex.comparison.faults.history.Clock;
import io.dmutex.comparison.faults.history.Event;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/**
 * A hold that records what it says. Each time is read on the side of the call that understates the
 * hold, so a pause between the two can never look like an overlap.
 */
public final class WatchedHold {
  private final Hold hold;
  private final Clock clock;
  private final Consumer<Event> events;
  private final CountDownLatch told = new CountDownLatch(1);

  private WatchedHold(Hold hold, Clock clock, Consumer<Event> events) {
    this.hold = hold;
    this.clock = clock;
    this.events = events;
    hold.onLost(
        loss -> {
          long now = clock.now(); // Before the first loss has to load the next line's class.
          events.accept(new Event.Told(now, hold.id(), String.valueOf(loss.getMessage())));
          told.countDown();
        });
    isValid();
  }

  /** Makes a call and records its outcome. Empty means busy or unavailable. */
  public static Optional<WatchedHold> ask(
      Locks locks, Event.Ask ask, Duration maxWait, Clock clock, Consumer<Event> events)
      throws InterruptedException {
    String reason = "busy";
    try {
      Hold hold = locks.tryAcquire(ask.lock(), ask.wanted(), maxWait).orElse(null);
      if (hold != null) {
        long now = clock.now();
        events.accept(new Event.Granted(now, ask, hold.id(), hold.fencingToken()));
        return Optional.of(new WatchedHold(hold, clock, events));
      }
    } catch (MutexUnavailableException e) {
      reason = "unavailable: " + e.getMessage();
    }
    events.accept(new Event.Denied(clock.now(), ask, reason));
    return Optional.empty();
  }

  /** Returns the hold's id. */
  public String id() {
    return hold.id();
  }

  /** Returns its fencing token. */
  public long token() {
    return hold.fencingToken();
  }

  /** Asks the hold, and records what it promises. */
  public boolean isValid() {
    long before = clock.now();
    Duration remaining = hold.remainingValidity();
    if (remaining.isZero()) {
      return false;
    }
    events.accept(new Event.Valid(before, hold.id(), before + Clock.micros(remaining)));
    return true;
  }

  /** Waits for the loss listener, and tells whether it has run. */
  public boolean awaitLoss(Duration patience) throws InterruptedException {
    return told.await(patience.toNanos(), NANOSECONDS);
  }

  /** Closes the hold. A lost one first waits for its listener, lest the release hide its delay. */
  public void release(Duration patience) throws InterruptedException {
    boolean valid = hold.isValid();
    if (!valid) {
      awaitLoss(patience);
    }
    events.accept(new Event.Released(clock.now(), hold.id(), valid));
    try {
      hold.close();
    } catch (MutexLostException expected) {
      // The listener records it.
    }
  }
}
