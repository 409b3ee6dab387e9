package io.dmutex.internal.engine;

import io.dmutex.Hold;
import io.dmutex.MutexEvent;
import io.dmutex.MutexLostException;
import io.dmutex.internal.Names;
import io.dmutex.spi.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A grant of all of a lock's names: valid until it is released, or any one of them is lost. */
final class EngineHold implements Hold {
  /** The longest that loss listeners may keep a lost lock from its next holder. */
  private static final long LONGEST_NOTICE = Duration.ofSeconds(1).toNanos();

  private final Engine engine;
  private final LockSpec lock;
  private final List<Claim> claims;
  private final LossNotice notice;
  private final long grantedAt = System.nanoTime();

  private volatile boolean held = true;

  /** Whether the claims outlive the hold until its minimum. Whatever ends the hold decides. */
  private volatile boolean keepsMinimum;

  private volatile @Nullable Future<?> deadline;
  private @Nullable CompletableFuture<Void> release;

  EngineHold(Engine engine, LockSpec lock, List<Claim> claims, @Nullable Thread toInterrupt) {
    this.engine = engine;
    this.lock = lock;
    this.claims = claims;
    this.notice = new LossNotice(engine.alarms, lock, toInterrupt);
  }

  /** Returns the nanoseconds until the first of the claims lapses. */
  static long validityOf(List<Claim> claims) {
    long least = Waits.FOR_EVER;
    for (Claim claim : claims) {
      least = Math.min(least, claim.remaining());
    }
    return least;
  }

  @Override
  public String id() {
    return claims.get(0).id();
  }

  @Override
  public long fencingToken() {
    if (claims.size() > 1) {
      throw new IllegalStateException(
          "The hold on " + lock + " has a token for each name: call fencingToken(name)");
    }
    return claims.get(0).token();
  }

  @Override
  public long fencingToken(String name) {
    int index = lock.names().indexOf(Names.checkName(name));
    if (index < 0) {
      throw new IllegalArgumentException(
          "The hold on " + lock + " does not cover " + Names.quote(name));
    }
    return claims.get(index).token();
  }

  @Override
  public boolean isValid() {
    return remaining() > 0;
  }

  @Override
  public Duration remainingValidity() {
    // A backend that cannot lose locks has no deadline to show.
    return Duration.ofNanos(Math.min(remaining(), engine.timing.lease().toNanos()));
  }

  @Override
  public void ensureValid() {
    if (!isValid()) {
      throwIfLost();
      throw new MutexLostException("The hold on " + lock + " has been released");
    }
  }

  @Override
  public void onLost(Consumer<? super MutexLostException> listener) {
    Objects.requireNonNull(listener, "listener");
    remaining();
    notice.addListener(listener);
  }

  @Override
  public void close() {
    Release started = release(/* honourMinHold= */ true);
    Waits.awaitUninterruptibly(started.done(), started.patience());
    if (started.first()) {
      throwIfLost();
    }
  }

  @Override
  public CompletableFuture<Void> releaseAsync() {
    Release started = release(/* honourMinHold= */ true);
    CompletableFuture<Void> result = new CompletableFuture<>();
    engine
        .timer
        .atMost(started.patience(), started.done())
        .thenRunAsync(
            () -> {
              MutexLostException loss = started.first() ? notice.exception() : null;
              if (loss == null) {
                result.complete(null);
              } else {
                result.completeExceptionally(loss);
              }
            },
            engine.callbacks);
    return result;
  }

  @Override
  public String toString() {
    return "Hold " + id() + " on " + lock;
  }

  boolean restsOn(Claim claim) {
    return claims.contains(claim);
  }

  boolean beginsWith(Claim claim) {
    return claims.get(0).equals(claim);
  }

  /** Arms the timer if the hold would lapse soon. A hold that is renewed in time never needs it. */
  void watchDeadline() {
    Future<?> armed = deadline;
    if (armed == null || armed.isDone()) {
      arm();
    }
  }

  /** Releases a grant that no caller ever saw. */
  CompletableFuture<Void> discard() {
    return release(/* honourMinHold= */ false).done();
  }

  void lose(String reason) {
    lose(reason, /* honourMinHold= */ false);
    if (keepsMinimum && isReleased()) {
      keepsMinimum = false;
      Claim.endAll(claims);
    }
  }

  /** Loses the hold, if it is open, and returns the nanoseconds until its release is sent. */
  long endForShutdown() {
    lose("its client was closed", /* honourMinHold= */ true);
    return Math.max(minHoldLeft(), notice.hasListeners() ? noticePeriod() : 0);
  }

  private void arm() {
    long remaining = remaining();
    if (remaining > 0 && remaining <= engine.horizonNanos) {
      deadline = engine.timer.after(remaining, this::arm);
      if (!held) {
        disarm();
      }
    }
  }

  private synchronized boolean isReleased() {
    return release != null;
  }

  /** Returns the nanoseconds of validity left, and loses the hold on finding none. */
  private long remaining() {
    if (!held) {
      return 0;
    }
    Duration maxHold = lock.options().maxHold().orElse(null);
    long allowed = maxHold == null ? Waits.FOR_EVER : Waits.nanos(maxHold) - age();
    long remaining = Math.min(allowed, validityOf(claims));
    if (remaining > 0) {
      return remaining;
    }
    lose(
        maxHold != null && allowed <= 0
            ? "it reached its maximum hold of " + Durations.format(maxHold)
            : lapseReason());
    return 0;
  }

  private String lapseReason() {
    String reason = "it could not be renewed in time with " + engine.backend.describe();
    Throwable trouble = claims.get(0).trouble();
    return trouble == null ? reason : reason + " (" + trouble.getMessage() + ")";
  }

  private void lose(String reason, boolean honourMinHold) {
    synchronized (this) {
      if (!held) {
        return;
      }
      notice.record(reason);
      invalidate(honourMinHold);
      engine.events.publish(MutexEvent.Type.LOST, lock, grantedAt);
    }
    disarm();
    // The lock may still be ours at the backend, and its holder must hear before any successor.
    engine.timer.atMost(noticePeriod(), notice.deliver()).thenRun(() -> endClaims(minHoldLeft()));
  }

  private Release release(boolean honourMinHold) {
    remaining();
    notice.stopInterrupting();
    boolean wasHeld;
    CompletableFuture<Void> done = new CompletableFuture<>();
    synchronized (this) {
      if (release != null) {
        return new Release(false, release, notice.isLost() ? 0 : engine.timeoutNanos);
      }
      release = done;
      wasHeld = held;
      if (wasHeld) {
        invalidate(honourMinHold);
      }
    }
    disarm();
    long keep = minHoldLeft();
    (keep > 0 ? Outcome.NOTHING_TO_WAIT_FOR : Claim.whenEnded(claims))
        .thenRun(
            () -> {
              if (wasHeld) {
                reportRelease();
              }
              done.complete(null);
            });
    endClaims(keep);
    return new Release(true, done, wasHeld ? engine.timeoutNanos : Waits.CLEAN_UP_GRACE);
  }

  private void reportRelease() {
    if (wasFoundLost()) {
      notice.record("it was already gone from " + engine.backend.describe() + " when released");
      notice.deliver();
      engine.events.publish(MutexEvent.Type.LOST, lock, grantedAt);
    } else {
      engine.events.publish(MutexEvent.Type.RELEASED, lock, grantedAt);
    }
  }

  private boolean wasFoundLost() {
    for (Claim claim : claims) {
      if (claim.wasFoundLost()) {
        return true;
      }
    }
    return false;
  }

  private void endClaims(long afterNanos) {
    if (afterNanos > 0) {
      engine.timer.after(afterNanos, () -> Claim.endAll(claims));
    } else {
      Claim.endAll(claims);
    }
  }

  private void invalidate(boolean honourMinHold) {
    keepsMinimum = honourMinHold && !lock.options().minHold().isZero();
    held = false;
  }

  private void disarm() {
    Future<?> armed = deadline;
    if (armed != null) {
      armed.cancel(false);
    }
  }

  private void throwIfLost() {
    MutexLostException loss = notice.exception();
    if (loss != null) {
      throw loss;
    }
  }

  private long noticePeriod() {
    return Math.min(engine.timing.margin().toNanos(), LONGEST_NOTICE);
  }

  private long minHoldLeft() {
    return keepsMinimum ? Waits.nanos(lock.options().minHold()) - age() : 0;
  }

  private long age() {
    return System.nanoTime() - grantedAt;
  }

  /** A release under way, and the nanoseconds that its caller should wait for it. */
  private record Release(boolean first, CompletableFuture<Void> done, long patience) {}
}
