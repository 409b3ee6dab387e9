package io.dmutex.internal.engine;

import io.dmutex.Hold;
import io.dmutex.MutexEvent;
import io.dmutex.MutexLostException;
import io.dmutex.internal.concurrent.Waits;
import io.dmutex.internal.text.Durations;
import io.dmutex.internal.text.Names;
import io.dmutex.internal.text.ThreadNames;
import io.dmutex.spi.Grant;
import io.dmutex.spi.LockListener;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A grant of all of a lock's names: valid until it is closed, or any one of them is lost.
 *
 * <pre>
 * HELD ──lapse, loss, maximum hold, shutdown──▶ LOST ──close──▶ CLOSED
 *   └───────────────────────close─────────────────────────────────▲
 * </pre>
 *
 * <p>Invariant: it leaves HELD before its claims are ended, so it is never valid beside a
 * successor.
 */
final class EngineHold implements Hold, Grant.Source {
  /** The longest that loss listeners may keep a lost lock from its next holder. */
  private static final long MAX_NOTICE = Duration.ofSeconds(1).toNanos();

  private static final Logger LOG = LoggerFactory.getLogger(EngineHold.class);

  private enum State {
    HELD,
    LOST,
    CLOSED
  }

  /** A release under way, and the nanoseconds that its caller should wait for it. */
  private record Release(boolean first, long maxWait) {}

  private final Engine engine;
  private final LockSpec lock;
  private final List<Claim> claims;
  private final Events.Publisher events;
  private final LossNotice notice;
  private final long grantedAt;
  private final CompletableFuture<Void> released = new CompletableFuture<>();

  /** Changed under this monitor. */
  private volatile State state = State.HELD;

  /** The end of a leader's work, which a loss waits for too. */
  private volatile @Nullable CompletableFuture<?> work;

  private volatile @Nullable Future<?> lapseTimer;

  /** Whether memory ran out while its loss was being announced. */
  private volatile boolean owesNotice;

  /** What its caller must close. Null if the engine closes it, or has warned of the leak. */
  private volatile @Nullable WeakReference<HoldHandle> handle;

  EngineHold(
      Engine engine,
      LockSpec lock,
      List<Claim> claims,
      Events.Publisher events,
      @Nullable Thread toInterrupt) {
    this.engine = engine;
    this.lock = lock;
    this.claims = claims;
    this.events = events;
    this.notice = new LossNotice(engine.threads, engine.losses, lock, toInterrupt);
    this.grantedAt = engine.now();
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
    return fencingToken(lock.onlyName());
  }

  @Override
  public long fencingToken(String name) {
    return claims.get(lock.indexOf(name)).token();
  }

  @Override
  public List<Grant> grants() {
    return lock.names().stream().map(this::grantOf).toList();
  }

  @Override
  public boolean isValid() {
    return remaining() > 0;
  }

  @Override
  public Duration remainingValidity() {
    // A backend that cannot lose locks has no deadline to show.
    return Duration.ofNanos(Math.min(remaining(), engine.backend.timing().lease().toNanos()));
  }

  @Override
  public void ensureValid() {
    if (!isValid()) {
      throwIfLost();
      throw lock.released();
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
    if (closeQuietly()) {
      throwIfLost();
    }
  }

  @Override
  public CompletableFuture<Void> releaseAsync() {
    return releaseAsync(new CallSteps(engine.threads.callbacks()));
  }

  /** Releases as a step of a call that is under way. */
  CompletableFuture<Void> releaseAsync(CallSteps steps) {
    Release release = release(/* honourMinHold= */ true);
    CompletableFuture<Void> result = steps.newFuture();
    engine
        .timer
        .atMost(release.maxWait(), released)
        .thenRunAsync(
            () -> {
              MutexLostException loss = release.first() ? notice.exception() : null;
              if (loss == null) {
                result.complete(null);
              } else {
                result.completeExceptionally(loss);
              }
            },
            steps);
    return result;
  }

  @Override
  public String toString() {
    return "Hold " + id() + " on " + lock;
  }

  /** Closes without reporting a loss, and tells whether this was the first call to close it. */
  boolean closeQuietly() {
    Release release = release(/* honourMinHold= */ true);
    Waits.awaitUninterruptibly(released, release.maxWait());
    return release.first();
  }

  /** Returns this hold for a caller who must close it. Call it at most once. */
  Hold handOut() {
    HoldHandle given = new HoldHandle(this);
    handle = new WeakReference<>(given);
    return given;
  }

  /** Warns once if nobody can close it any more. It stays held, since its work may be going on. */
  void warnIfLeaked() {
    WeakReference<HoldHandle> given = handle;
    if (given != null && given.refersTo(null) && state == State.HELD) {
      handle = null;
      Thread caller = claims.get(0).acquisition().caller();
      String by = caller == null ? "" : " by thread " + Names.quote(ThreadNames.of(caller));
      engine
          .threads
          .callbacks()
          .execute(
              () ->
                  LOG.warn(
                      "{}, acquired{} at {}, became unreachable without being closed. It stays held until it is broken or its client is closed",
                      this,
                      by,
                      since()));
    }
  }

  /** Returns when it was granted, by this machine's wall clock. */
  Instant since() {
    return Instant.now().minusNanos(engine.now() - grantedAt).truncatedTo(ChronoUnit.MILLIS);
  }

  List<String> names() {
    return lock.names();
  }

  Grant grantOf(String name) {
    Claim claim = claims.get(lock.indexOf(name));
    return new Grant(engine.backend, name, claim.id(), claim.token());
  }

  boolean restsOn(Claim claim) {
    return claims.contains(claim);
  }

  boolean beginsWith(Claim claim) {
    return claims.get(0).equals(claim);
  }

  void removeLossListener(Consumer<? super MutexLostException> listener) {
    notice.removeListener(listener);
  }

  /** Sets a timer if the hold would lapse soon. A hold that is renewed in time never needs one. */
  void watchDeadline() {
    cancelLapseTimer(); // A suspension may have brought the deadline forward.
    long remaining = remaining();
    if (remaining > 0 && remaining <= engine.horizonNanos) {
      notice.prepare();
      lapseTimer = engine.deadlines.after(remaining, this::watchDeadline);
      if (state != State.HELD) {
        cancelLapseTimer();
      }
    }
  }

  /** Finishes a loss or a release that ran out of memory. Only the engine's timer calls it. */
  void resume() {
    if (owesNotice) {
      owesNotice = false;
      announceLoss();
    } else if (state == State.CLOSED) {
      endClaims();
    }
  }

  /** Releases a grant that no caller ever saw. */
  CompletableFuture<Void> discard() {
    release(/* honourMinHold= */ false);
    return released;
  }

  /** Has a loss stop some work, and keep the lock until that has ended or a lease has passed. */
  void coverWork(Runnable stop, CompletableFuture<?> ended) {
    work = ended;
    onLost(loss -> stop.run());
  }

  /** Loses the hold, if it is open, and returns the nanoseconds until its release is sent. */
  long endForShutdown() {
    work = null; // The client has waited for it already.
    lose("its client was closed");
    return notice.hasListeners() ? noticePeriod() : 0;
  }

  /** Returns the nanoseconds of validity left, and loses the hold on finding none. */
  private long remaining() {
    if (state != State.HELD) {
      return 0;
    }
    Duration maxHold = lock.options().maxHold().orElse(null);
    long allowed =
        maxHold == null ? Waits.FOR_EVER : grantedAt + Waits.nanos(maxHold) - engine.now();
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

  /** Ends the hold, if it is open, and tells its holder why. */
  void lose(String reason) {
    synchronized (this) {
      if (state != State.HELD) {
        return;
      }
      notice.record(reason);
      leaveHeld(State.LOST, /* honourMinHold= */ true);
      try {
        events.publish(MutexEvent.Type.LOST, grantedAt);
      } catch (OutOfMemoryError e) {
        owesNotice = true;
        throw e;
      }
    }
    announceLoss();
  }

  private void announceLoss() {
    try {
      cancelLapseTimer();
      // The lock may still be ours at the backend, and its holder must hear before any successor.
      engine
          .deadlines
          .atMost(noticePeriod(), notice.deliver())
          .thenCompose(told -> awaitWork())
          .thenRun(this::endClaims);
    } catch (OutOfMemoryError e) {
      owesNotice = true;
      throw e;
    }
  }

  private CompletableFuture<Void> awaitWork() {
    CompletableFuture<?> running = work;
    return engine.deadlines.atMost(
        engine.backend.timing().lease().toNanos(),
        running == null ? Outcome.NOTHING_TO_WAIT_FOR : running);
  }

  private Release release(boolean honourMinHold) {
    remaining();
    notice.stopInterrupting();
    boolean wasHeld;
    synchronized (this) {
      if (state == State.CLOSED) {
        return new Release(false, notice.isLost() ? 0 : engine.timeoutNanos);
      }
      wasHeld = state == State.HELD;
      leaveHeld(State.CLOSED, honourMinHold);
    }
    cancelLapseTimer();
    Claim.whenEnded(claims)
        .thenRun(
            () -> {
              if (wasHeld) {
                reportRelease();
              }
              released.complete(null);
            });
    endClaims();
    return new Release(true, wasHeld ? engine.timeoutNanos : Engine.CLEAN_UP_GRACE);
  }

  private void leaveHeld(State next, boolean honourMinHold) {
    if (state == State.HELD && honourMinHold && !lock.options().minHold().isZero()) {
      for (Claim claim : claims) {
        claim.keepMinHold();
      }
    }
    state = next;
  }

  private void reportRelease() {
    if (wasFoundLost()) {
      notice.record(
          claims.stream().anyMatch(Claim::wasBroken)
              ? LockListener.BROKEN
              : "it was already gone from " + engine.backend.describe() + " when released");
      notice.deliver();
      events.publish(MutexEvent.Type.LOST, grantedAt);
    } else {
      events.publish(MutexEvent.Type.RELEASED, grantedAt);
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

  private void endClaims() {
    Claim.endAll(claims);
  }

  private void cancelLapseTimer() {
    Future<?> timer = lapseTimer;
    if (timer != null) {
      timer.cancel(false);
    }
  }

  /** Throws if the hold was lost, whether or not it has been closed since. */
  void throwIfLost() {
    remaining();
    MutexLostException loss = notice.exception();
    if (loss != null) {
      throw loss;
    }
  }

  private long noticePeriod() {
    return Math.min(engine.backend.timing().margin().toNanos(), MAX_NOTICE);
  }
}
