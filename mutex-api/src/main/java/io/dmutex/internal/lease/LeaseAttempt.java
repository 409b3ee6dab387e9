package io.dmutex.internal.lease;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.spi.Attempt;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One request's way to its lock, as a state machine. It decides what to ask, and a {@link Sender}
 * for each store sees to it that the question is answered.
 */
public abstract class LeaseAttempt implements Attempt {
  protected final LeaseDriver driver;
  protected final LockRequest request;
  protected final LockListener listener;
  private final CompletableFuture<Ending> ended = new CompletableFuture<>();
  private boolean keepsMinHold;
  private boolean broken;

  /** As the stores know it; 0 until the grant has been reported. */
  private long heldToken;

  private long heldSince;

  /** For subclasses. */
  protected LeaseAttempt(LeaseDriver driver, LockRequest request, LockListener listener) {
    this.driver = driver;
    this.request = request;
    this.listener = listener;
  }

  @Override
  public final CompletableFuture<Ending> end() {
    return endWith(/* keepMinHold= */ false);
  }

  @Override
  public final CompletableFuture<Ending> endKeepingMinHold() {
    return endWith(/* keepMinHold= */ true);
  }

  final CompletableFuture<Ending> ending() {
    return ended;
  }

  /** Returns what the senders send when they leave. */
  StoreRequest leaveRequest() {
    return keepsMinHold
        ? ask(Operation.RELEASE, heldToken, StoreRequest.Priority.URGENT)
        : ask(Operation.LEAVE, 0, StoreRequest.Priority.URGENT);
  }

  /** Returns the nanoseconds after which whatever leaving must remove has expired by itself. */
  final long leaveTimeout() {
    return driver.intervals().lease() + (keepsMinHold ? 0 : MILLISECONDS.toNanos(minHoldLeft()));
  }

  private CompletableFuture<Ending> endWith(boolean keepMinHold) {
    driver
        .scheduler()
        .execute(
            () -> {
              // A store that has forgotten the break, or missed it, would keep the minimum.
              keepsMinHold = keepMinHold && !broken;
              driver.beginLeaving(this);
              leave();
            });
    return ended;
  }

  /** Sends the first request. */
  protected abstract void start();

  /** Renews the place or the hold, unless that has only just been done. */
  protected abstract void heartbeat(long now);

  /** Asks a store for news, because a hint may have been missed. */
  protected abstract void poll(int store);

  /** Takes a store's hint. */
  protected abstract void hinted(int store, Hint hint);

  /** Has every sender leave, and calls {@link #ended} when they have. */
  protected abstract void leave();

  /** Returns the request that suits the present state, if there is one. */
  protected abstract @Nullable StoreRequest nextRequest(Sender sender);

  /** Takes a store's answer to anything but leaving. */
  protected abstract void answered(Sender sender, StoreRequest asked, Reply reply);

  /**
   * Hears of a failure. The sender tries again by itself; {@code failures} counts those in a row.
   */
  protected abstract void failed(Sender sender, StoreFailure failure, int failures);

  /** Hears that a sender has left its store. */
  protected abstract void left(Sender.Departure departure);

  /**
   * Tells whether the engine has been told of the grant. Only then may a forgotten hold be put
   * back: a grant that nobody has seen may have run out long ago, and others may have had the lock.
   */
  protected abstract boolean isHeld();

  /** Tells the engine of the grant, from when on the minimum hold counts down. */
  protected final void reportGrant(long token, long fencingToken, long validUntil) {
    heldToken = token;
    heldSince = driver.scheduler().now();
    listener.granted(fencingToken, validUntil);
  }

  /** Tells the engine that the hold has been revoked. */
  protected final void reportBroken() {
    broken = true;
    listener.lost(LockListener.BROKEN);
  }

  /** Completes {@link #end}. */
  protected final void ended(Ending ending) {
    driver.remove(this);
    ended.complete(ending);
  }

  /** Notes whether the attempt waits in a queue, where it must poll if hints do not arrive. */
  protected final void setQueued(boolean queued) {
    driver.setQueued(this, queued);
  }

  /** Returns a request for this attempt. */
  protected final StoreRequest ask(
      Operation operation, long number, StoreRequest.Priority priority) {
    return new StoreRequest(operation, request, number, priority, minHoldLeft(), "");
  }

  private long minHoldLeft() {
    long whole = request.minHoldMillis();
    return whole == 0 || heldToken == 0
        ? whole
        : Math.max(0, whole - NANOSECONDS.toMillis(driver.scheduler().now() - heldSince));
  }

  /** Tells whether a heartbeat should renew what a request from that time has confirmed. */
  protected final boolean isDue(long confirmedAt, long now) {
    return now - confirmedAt >= driver.intervals().heartbeat() / 2;
  }

  /** Returns until when a request from that time confirms a place or a hold. */
  protected final long validUntil(long confirmedAt) {
    return confirmedAt + driver.intervals().validity();
  }
}
