package io.dmutex.internal.engine;

import io.dmutex.MutexEvent;
import io.dmutex.spi.Holder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One call's way to its lock, the same for blocking and asynchronous callers: claim each name in
 * turn, start over if a claim is lost on the way, and end in exactly one {@link Outcome}.
 */
final class Acquisition {
  private final Engine engine;
  private final LockSpec lock;
  private final Holder holder;
  private final boolean waits;
  private final long deadline;
  private final @Nullable Thread caller;
  private final long startedAt = System.nanoTime();
  private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

  /** The current round's claims, all granted but for the last. Empty between rounds. */
  private final List<Claim> claims = new ArrayList<>(1);

  private boolean decided;
  private @Nullable EngineHold hold;

  private Acquisition(
      Engine engine, LockSpec lock, boolean waits, long limit, @Nullable Thread caller) {
    this.engine = engine;
    this.lock = lock;
    this.holder = engine.holder(lock.options().label());
    this.waits = waits;
    this.deadline = startedAt + limit;
    this.caller = caller;
  }

  /** Begins to acquire on behalf of the thread, or of none, for up to so many nanoseconds. */
  static Acquisition start(
      Engine engine, LockSpec lock, boolean waits, long limit, @Nullable Thread caller) {
    engine.requireOpen();
    Acquisition acquisition = new Acquisition(engine, lock, waits, limit, caller);
    engine.events.publish(MutexEvent.Type.WAITING, lock, acquisition.startedAt);
    acquisition.beginRound();
    return acquisition;
  }

  /** Completes on a backend's thread, so nothing of a user's may depend on it directly. */
  CompletableFuture<Outcome> outcome() {
    return outcome;
  }

  Holder holder() {
    return holder;
  }

  /** Returns the thread that asked, or null for an asynchronous call. */
  @Nullable Thread caller() {
    return caller;
  }

  boolean isHolding() {
    EngineHold granted = grantedHold();
    return granted != null && granted.isValid();
  }

  boolean waits() {
    return waits;
  }

  long nanosLeft() {
    return Math.max(0, deadline - System.nanoTime());
  }

  /** Ends the wait because its time is up, unless it is decided already. */
  void expire() {
    Claim awaited;
    synchronized (this) {
      awaited = claims.isEmpty() ? null : lastClaim();
    }
    if (awaited != null && awaited.isKnownToBeQueued()) {
      fail(null, MutexEvent.Type.TIMED_OUT, null);
    } else {
      fail(null, MutexEvent.Type.UNAVAILABLE, awaited == null ? null : awaited.trouble());
    }
  }

  /** Ends the wait because nobody wants the lock any more, unless it is decided already. */
  void cancel() {
    fail(null, MutexEvent.Type.CANCELLED, null);
  }

  /** Ends the hold, if there is one, and returns the nanoseconds until its release is sent. */
  long endHoldForShutdown() {
    EngineHold granted = grantedHold();
    return granted == null ? 0 : granted.endForShutdown();
  }

  /** Has the hold watch its deadline, if this claim is the one that stands for it. */
  void watchHoldOf(Claim claim) {
    EngineHold granted = grantedHold();
    if (granted != null && granted.beginsWith(claim)) {
      granted.watchDeadline();
    }
  }

  void onBusy(Claim claim) {
    fail(claim, MutexEvent.Type.BUSY, null);
  }

  void onRefused(Claim claim, Throwable cause) {
    fail(claim, MutexEvent.Type.UNAVAILABLE, cause);
  }

  void onLost(Claim claim, String reason) {
    startOver(claim);
    EngineHold granted = grantedHold();
    if (granted != null && granted.restsOn(claim)) {
      granted.lose(reason);
    }
  }

  void onGranted(Claim claim) {
    Claim next = null;
    EngineHold complete = null;
    synchronized (this) {
      if (!isAwaiting(claim)) {
        return;
      }
      if (claims.size() < lock.names().size()) {
        next = addClaim(claim.id());
      } else if (EngineHold.validityOf(claims) > 0) {
        decided = true;
        Thread toInterrupt = lock.options().interruptOnLoss() ? caller : null;
        complete = new EngineHold(engine, lock, List.copyOf(claims), toInterrupt);
        hold = complete;
        engine.events.publish(MutexEvent.Type.GRANTED, lock, startedAt);
      }
    }
    if (next != null) {
      next.send();
    } else if (complete != null) {
      complete.watchDeadline();
      outcome.complete(
          new Outcome(MutexEvent.Type.GRANTED, complete, null, Outcome.NOTHING_TO_WAIT_FOR));
    } else {
      startOver(claim); // The grant was slow, or an earlier name's has lapsed.
    }
  }

  private void beginRound() {
    Claim first;
    synchronized (this) {
      if (decided) {
        return;
      }
      first = addClaim(engine.newId());
    }
    first.send();
  }

  /** Gives back every name, since keeping a later one while waiting for an earlier can deadlock. */
  private void startOver(Claim spoiled) {
    List<Claim> abandoned;
    synchronized (this) {
      if (decided || !claims.contains(spoiled)) {
        return;
      }
      abandoned = List.copyOf(claims);
      claims.clear();
    }
    CompletableFuture<?> ended = Claim.endAll(abandoned);
    if (waits) {
      beginRound();
    } else {
      ended.thenRun(this::beginRound); // Any sooner, it might find itself and answer "busy".
    }
  }

  /** Decides against the caller; given a claim, only if that is the one being awaited. */
  private void fail(@Nullable Claim reporter, MutexEvent.Type type, @Nullable Throwable cause) {
    List<Claim> abandoned;
    synchronized (this) {
      if (decided || (reporter != null && !isAwaiting(reporter))) {
        return;
      }
      decided = true;
      abandoned = List.copyOf(claims);
      engine.events.publish(type, lock, startedAt);
    }
    CompletableFuture<?> ended = Claim.endAll(abandoned);
    boolean silent = type == MutexEvent.Type.UNAVAILABLE && reporter == null;
    outcome.complete(new Outcome(type, null, cause, silent ? Outcome.NOTHING_TO_WAIT_FOR : ended));
  }

  private Claim addClaim(String id) {
    Claim claim = new Claim(engine, this, lock.names().get(claims.size()), id);
    claims.add(claim);
    return claim;
  }

  private boolean isAwaiting(Claim claim) {
    return !decided && !claims.isEmpty() && lastClaim().equals(claim);
  }

  private Claim lastClaim() {
    return claims.get(claims.size() - 1);
  }

  private synchronized @Nullable EngineHold grantedHold() {
    return hold;
  }
}
