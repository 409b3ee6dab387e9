package io.dmutex.internal.engine;

import io.dmutex.MutexEvent;
import io.dmutex.MutexInfo;
import io.dmutex.internal.concurrent.Failures;
import io.dmutex.spi.Holder;
import io.dmutex.spi.Limits;
import io.dmutex.spi.LockRequest;
import io.dmutex.spi.RestartWaitException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One call's way to its lock, the same for blocking and asynchronous callers: claim each name in
 * turn, start over if a claim is lost on the way, and end in exactly one {@link Outcome}.
 *
 * <p>Invariant: once it is decided, its claims either belong to its hold or have all been ended.
 */
final class Acquisition {
  /** How long a call may take in all if its own time ends before the backend has answered. */
  private static final long MAX_WAIT_FOR_ANSWER = Duration.ofSeconds(1).toNanos();

  /** How often such a call looks whether those that it is held back behind have an answer. */
  private static final long HELD_BACK_POLL = Duration.ofMillis(5).toNanos();

  private final Engine engine;
  private final LockSpec lock;
  private final Holder holder;
  private final boolean waits;
  private final long deadline;
  private final @Nullable Thread caller;
  private final long startedAt;
  private final Events.Publisher events;
  private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

  /** The current round's claims, all granted but for the last. Empty between rounds. */
  private final List<Claim> claims = new ArrayList<>(1);

  private boolean decided;
  private volatile MutexEvent.@Nullable Type failure;
  private @Nullable EngineHold hold;

  /** Whether its own time is up, so that the first answer decides. */
  private volatile boolean overdue;

  /** Whether its caller has left with an error, and so will never see the outcome. */
  private volatile boolean orphaned;

  private Acquisition(
      Engine engine, LockSpec lock, boolean waits, long maxWait, @Nullable Thread caller) {
    this.engine = engine;
    this.lock = lock;
    Holder process = engine.holder(lock.options().label());
    this.holder = caller == null ? process : process.on(caller);
    this.waits = waits;
    this.events = lock.isObserved() ? engine.events.publisherFor(lock) : Events.Publisher.NONE;
    this.startedAt = engine.now();
    this.deadline = startedAt + maxWait;
    this.caller = caller;
  }

  /** Begins to acquire on behalf of the thread, or of none, for up to so many nanoseconds. */
  static Acquisition start(
      Engine engine, LockSpec lock, boolean waits, long maxWait, @Nullable Thread caller) {
    engine.requireRoomFor(lock);
    Acquisition acquisition = new Acquisition(engine, lock, waits, maxWait, caller);
    acquisition.events.publish(MutexEvent.Type.WAITING, acquisition.startedAt);
    try {
      acquisition.beginRound();
    } catch (VirtualMachineError e) {
      throw acquisition.orphan(e);
    }
    return acquisition;
  }

  /** Completes on a backend's thread, so nothing of a user's may depend on it directly. */
  CompletableFuture<Outcome> outcome() {
    return outcome;
  }

  /** Returns the request for one of its names. */
  LockRequest requestFor(String name, String id) {
    return new LockRequest(
        name, id, holder, waits, nanosLeft(), lock.limit(), lock.minHoldMillis());
  }

  int limit() {
    return lock.limit();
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

  /** Returns the nanoseconds that it can spare; none if the lock cannot be passed on to it. */
  long timeForGathering() {
    boolean mayInherit =
        waits
            && lock.limit() == Limits.EXCLUSIVE
            && lock.minHoldMillis() == 0
            && engine.backend.passesLocally();
    return mayInherit ? nanosLeft() / 10 : 0;
  }

  long nanosLeft() {
    return Math.max(0, deadline - engine.now());
  }

  long maxWait() {
    return deadline - startedAt;
  }

  long elapsed() {
    return engine.now() - startedAt;
  }

  /**
   * Ends the wait because its time is up, unless it is decided already. But a short wait must not
   * do worse than none, so one that has had no answer runs on for it.
   *
   * @return 0, or after how many nanoseconds to call this again
   */
  long expire() {
    overdue = true;
    Claim awaited = awaitedClaim();
    if (awaited != null && awaited.isKnownToBeQueued()) {
      fail(null, MutexEvent.Type.TIMED_OUT, null);
      return 0;
    }
    Throwable obstacle = awaited == null ? null : awaited.obstacle();
    long left = timeForAnswer(obstacle) - elapsed();
    if (left <= 0
        || (obstacle instanceof RestartWaitException wait && wait.timeLeft().toNanos() > left)) {
      fail(null, MutexEvent.Type.UNAVAILABLE, obstacle);
      return 0;
    }
    // A failure that comes meanwhile shortens the time for a first connection.
    return Math.min(
        left, awaited != null && awaited.isSent() ? MAX_WAIT_FOR_ANSWER / 10 : HELD_BACK_POLL);
  }

  void onConfirmed() {
    if (overdue && !outcome.isDone()) {
      expire();
    }
  }

  /** Has the timer end the wait, for a caller that does not wait on a thread of its own. */
  void expireAfter(long nanos) {
    Future<?> timer =
        engine.timer.after(
            nanos,
            () -> {
              long more = expire();
              if (more > 0 && !outcome.isDone()) {
                expireAfter(more);
              }
            });
    outcome.thenRun(() -> timer.cancel(false));
  }

  /** Ends the wait because nobody wants the lock any more, unless it is decided already. */
  void cancel() {
    fail(null, MutexEvent.Type.CANCELLED, null);
  }

  /** Records, without using memory, that the caller leaves with this error, and returns it. */
  VirtualMachineError orphan(VirtualMachineError error) {
    orphaned = true;
    Failures.note(error);
    return error;
  }

  /** Finishes whatever step a lack of memory may have cut short. Otherwise it changes nothing. */
  void resume(Claim claim) {
    if (orphaned) {
      cancel();
    } else if (claim.isValidGrant()) {
      onGranted(claim);
    } else if (caller == null && nanosLeft() == 0 && !outcome.isDone()) {
      expireAfter(0);
    }
    EngineHold granted = grantedHold();
    MutexEvent.Type failed = failure;
    if (granted != null) {
      handOver(granted);
      granted.resume();
      if (orphaned) {
        granted.discard();
      }
    } else if (failed != null) {
      Claim.endAll(List.of(claim));
      outcome.complete(
          new Outcome(failed, null, null, elapsed(), Outcome.NOTHING_TO_WAIT_FOR, null));
    }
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
      granted.warnIfLeaked();
    }
  }

  /** Describes its hold of that claim's name, as far as this client knows; null if it has none. */
  @Nullable MutexInfo describeHold(Claim claim) {
    EngineHold granted = grantedHold();
    return granted == null
        ? null
        : holder.describe(claim.name(), claim.id(), granted.since(), claim.token(), 0);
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
        Thread toInterrupt = lock.options().interruptOnLoss() ? caller : null;
        complete = new EngineHold(engine, lock, List.copyOf(claims), events, toInterrupt);
        decided = true;
        hold = complete;
        events.publish(MutexEvent.Type.GRANTED, startedAt);
      }
    }
    if (next != null) {
      next.begin();
    } else if (complete != null) {
      complete.watchDeadline();
      handOver(complete);
    } else {
      startOver(claim); // The grant was slow, or an earlier name's has lapsed.
    }
  }

  private void handOver(EngineHold granted) {
    outcome.complete(
        new Outcome(MutexEvent.Type.GRANTED, granted, null, 0, Outcome.NOTHING_TO_WAIT_FOR, null));
  }

  private long timeForAnswer(@Nullable Throwable obstacle) {
    boolean connecting =
        !engine.hasBeenAnswered() && (obstacle == null || obstacle instanceof RestartWaitException);
    return connecting ? engine.timeoutNanos : Math.min(engine.timeoutNanos, MAX_WAIT_FOR_ANSWER);
  }

  private synchronized @Nullable Claim awaitedClaim() {
    return claims.isEmpty() ? null : lastClaim();
  }

  private void beginRound() {
    Claim first;
    synchronized (this) {
      if (decided) {
        return;
      }
      first = addClaim(engine.newId());
    }
    first.begin();
  }

  /** Gives back every name, since keeping a later one while waiting for an earlier can deadlock. */
  void startOver(Claim spoiled) {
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
      failure = type;
      abandoned = List.copyOf(claims);
      events.publish(type, startedAt);
    }
    CompletableFuture<?> ended = Claim.endAll(abandoned);
    boolean silent = type == MutexEvent.Type.UNAVAILABLE && reporter == null;
    String awaited = abandoned.isEmpty() ? null : abandoned.get(abandoned.size() - 1).name();
    outcome.complete(
        new Outcome(
            type, null, cause, elapsed(), silent ? Outcome.NOTHING_TO_WAIT_FOR : ended, awaited));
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
