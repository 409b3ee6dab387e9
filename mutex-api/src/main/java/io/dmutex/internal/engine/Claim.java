package io.dmutex.internal.engine;

import io.dmutex.internal.text.Names;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.Limits;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.RestartWaitException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The engine's side of one request for one name: what the backend has said, and until when.
 *
 * <pre>
 * ASKED ──confirmed──▶ QUEUED ──granted──▶ GRANTED      and from each of them, end()
 *   └────────────────granted────────────────▲
 * </pre>
 *
 * <p>Invariant: a grant whose time has passed stays lapsed, and the backend's attempt is ended
 * exactly once.
 */
final class Claim implements LockListener {
  private enum State {
    ASKED,
    QUEUED,
    GRANTED
  }

  private static final Logger LOG = LoggerFactory.getLogger(Claim.class);

  private final Engine engine;
  private final Acquisition acquisition;
  private final String name;
  private final String id;

  /** Completes when the lock is free or has passed on, with whether it was found already lost. */
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  // The clock is read under this monitor too, so a lapse that one thread saw binds all others.
  private @Nullable Attempt attempt;
  private boolean registered;
  private @Nullable Backend sentTo;
  private boolean ending;
  private boolean finished;
  private volatile boolean keepsMinHold;
  private volatile boolean wasBroken;

  /** Whether {@link Admission} counts a request or withdrawal of this claim as unanswered. */
  private boolean awaitsAnswer;

  private State state = State.ASKED;
  private long token;
  private long validUntil;
  private @Nullable Throwable trouble;

  /** The part of this machine's suspensions that lies before the last confirmed request. */
  private long suspendedBefore;

  Claim(Engine engine, Acquisition acquisition, String name, String id) {
    this.engine = engine;
    this.acquisition = acquisition;
    this.name = name;
    this.id = id;
    this.suspendedBefore = engine.suspended();
  }

  static CompletableFuture<?> endAll(List<Claim> claims) {
    claims.forEach(Claim::end);
    return whenEnded(claims);
  }

  static CompletableFuture<?> whenEnded(List<Claim> claims) {
    if (claims.size() == 1) {
      return claims.get(0).ended;
    }
    return CompletableFuture.allOf(
        claims.stream().map(claim -> claim.ended).toArray(CompletableFuture<?>[]::new));
  }

  /** Enters the lock table, on its way to the backend. Called once, even if it has been ended. */
  void begin() {
    Waiters.Next next = engine.register(this);
    if (next.gatherFor() > 0) {
      engine.admission.limitGathering(this, next.gatherFor());
    }
    boolean endNow;
    synchronized (this) {
      registered = true;
      endNow = ending;
    }
    if (endNow) {
      finish(false);
    } else if (!engine.mayGoOn(acquisition)) {
      acquisition.cancel();
    } else if (next.send()) {
      engine.admission.send(this);
    } else {
      // Those ahead of it may have run out of time.
      engine.admission.sendWaiters(name);
    }
  }

  /** Sends the request, unless the claim has ended while it was held back. */
  void sendToBackend() {
    Backend backend;
    synchronized (this) {
      if (ending) {
        return;
      }
      backend = engine.backend;
      sentTo = backend;
      validUntil = engine.now();
      awaitAnswer();
    }
    Attempt issued = request(backend);
    boolean endNow;
    synchronized (this) {
      attempt = issued;
      endNow = ending;
    }
    if (endNow) {
      endAtBackend(issued);
    }
  }

  /** Has the backend keep the minimum hold when this claim ends. */
  void keepMinHold() {
    keepsMinHold = true;
  }

  /** Stops waiting for the backend to confirm the end. */
  void abandon() {
    finish(false);
  }

  Acquisition acquisition() {
    return acquisition;
  }

  synchronized long token() {
    return token;
  }

  /** Returns the nanoseconds for which the place or grant is confirmed; not positive if none. */
  synchronized long remaining() {
    if (state == State.ASKED) {
      return 0;
    }
    long suspendedSince = engine.suspended() - suspendedBefore;
    return validUntil - engine.now() - suspendedSince;
  }

  synchronized boolean isSent() {
    return sentTo != null;
  }

  @SuppressWarnings("ReferenceEquality") // Two backends with the same settings are not the same.
  synchronized boolean wasSentTo(Backend backend) {
    return sentTo == backend;
  }

  synchronized boolean isValidGrant() {
    return state == State.GRANTED && !ending && remaining() > 0;
  }

  /** Returns the nanoseconds since it was sent or its last confirmation ran out. */
  synchronized long unconfirmedFor() {
    return !isSent() || trouble instanceof RestartWaitException ? 0 : engine.now() - validUntil;
  }

  /** Tells whether this claim is known to wait behind another. */
  boolean isKnownToBeQueued() {
    synchronized (this) {
      if (isSent()) {
        return state == State.QUEUED && isConfirmed();
      }
    }
    return engine.table.findAtBackend(name, other -> other.isKnownToBlock(this)) != null;
  }

  /** Returns why it has no answer: its own trouble, or that of those it is held back behind. */
  @Nullable Throwable obstacle() {
    Claim troubled =
        isSent() ? this : engine.table.findAtBackend(name, other -> other.trouble() != null);
    return troubled == null ? null : troubled.trouble();
  }

  /** Returns the backend's failure since its last confirmation. */
  synchronized @Nullable Throwable trouble() {
    return trouble;
  }

  boolean wasFoundLost() {
    return ended.getNow(false);
  }

  /** Tells whether the backend has said that it was broken, even after it began to end. */
  boolean wasBroken() {
    return wasBroken;
  }

  /** Tells whether the backend has failed it, and has neither answered nor ended it since. */
  synchronized boolean isTroubled() {
    return trouble != null && !ended.isDone();
  }

  synchronized boolean wasGranted() {
    return state == State.GRANTED;
  }

  String name() {
    return name;
  }

  String id() {
    return id;
  }

  @Override
  public void confirmed(long until) {
    long suspended = engine.suspendedBeforeRequest(until);
    synchronized (this) {
      // The holder may already have seen the lapse, so a late reply revives nothing.
      if (ending || (state == State.GRANTED && remaining() <= 0)) {
        return;
      }
      if (state == State.ASKED || until - validUntil > 0) {
        validUntil = until;
        suspendedBefore = Math.max(suspendedBefore, suspended);
      }
      state = state == State.ASKED ? State.QUEUED : state;
      trouble = null;
    }
    noteAnswer();
    acquisition.onConfirmed();
  }

  @Override
  public void granted(long grantedToken, long until) {
    long suspended = engine.suspendedBeforeRequest(until);
    synchronized (this) {
      if (ending || state == State.GRANTED) {
        return;
      }
      state = State.GRANTED;
      token = grantedToken;
      validUntil = until;
      suspendedBefore = Math.max(suspendedBefore, suspended);
      trouble = null;
    }
    boolean othersAreHeldBack = engine.table.markGranted(this);
    noteAnswer();
    acquisition.onGranted(this);
    if (othersAreHeldBack) {
      engine.admission.sendWaiters(name);
    }
  }

  @Override
  public void passedOn() {
    ended.complete(false);
  }

  @Override
  public void busy() {
    noteAnswer();
    acquisition.onBusy(this);
  }

  @Override
  public void lost(String reason) {
    if (reason.equals(BROKEN)) {
      wasBroken = true;
    }
    synchronized (this) {
      if (ending) {
        return;
      }
    }
    acquisition.onLost(this, reason);
  }

  @Override
  public void unreachable(Throwable cause) {
    engine.outages.noteFailure(this, cause);
    noteTrouble(cause);
  }

  private void noteTrouble(Throwable cause) {
    synchronized (this) {
      trouble = cause;
    }
    // Or requests to one server that is down would keep all others from being sent.
    stopAwaitingAnswer();
    if (cause instanceof RestartWaitException wait
        && !acquisition.waits()
        && wait.timeLeft().toNanos() > acquisition.nanosLeft()) {
      acquisition.onRefused(this, cause);
    }
  }

  @Override
  public void refused(Throwable cause) {
    noteTrouble(cause);
    acquisition.onRefused(this, cause);
  }

  private Attempt request(Backend backend) {
    Throwable refusal = engine.admission.enterBackend();
    if (refusal == null) {
      try {
        return backend.request(acquisition.requestFor(name, id), this);
      } catch (RuntimeException | Error e) {
        refusal = e;
      }
    }
    refused(refusal);
    return () -> CompletableFuture.completedFuture(Attempt.Ending.ENDED);
  }

  /** A later claim must wait for a waiter, but for a holder only if one of them is exclusive. */
  private synchronized boolean isKnownToBlock(Claim later) {
    int limit = Math.min(acquisition.limit(), later.acquisition.limit());
    return isConfirmed() && (state == State.QUEUED || limit == Limits.EXCLUSIVE);
  }

  private synchronized boolean isConfirmed() {
    return trouble == null && remaining() > 0;
  }

  private synchronized void awaitAnswer() {
    if (!awaitsAnswer) {
      awaitsAnswer = true;
      engine.admission.awaitAnswer();
    }
  }

  private void noteAnswer() {
    engine.noteAnswer();
    stopAwaitingAnswer();
  }

  private void stopAwaitingAnswer() {
    synchronized (this) {
      if (!awaitsAnswer) {
        return;
      }
      awaitsAnswer = false;
    }
    engine.admission.answered();
  }

  private void end() {
    boolean heldBack;
    Attempt issued;
    synchronized (this) {
      if (ending) {
        return;
      }
      ending = true;
      issued = attempt;
      heldBack = registered && !isSent();
      if (isSent() && trouble == null) {
        awaitAnswer();
      }
    }
    // Otherwise begin() or sendToBackend() is under way, and ends it.
    if (issued != null) {
      endAtBackend(issued);
    } else if (heldBack) {
      finish(false);
    }
  }

  private void endAtBackend(Attempt issued) {
    try {
      // Past its validity the lock may simply have expired while the release was on its way.
      (keepsMinHold ? issued.endKeepingMinHold() : issued.end())
          .whenComplete(
              (found, never) -> finish(found == Attempt.Ending.WAS_LOST && remaining() > 0));
    } catch (RuntimeException e) {
      LOG.error("Could not end an attempt on lock {}", Names.quote(name), e);
      finish(false);
    }
  }

  private void finish(boolean wasLost) {
    synchronized (this) {
      if (finished) {
        return;
      }
      finished = true;
    }
    ended.complete(wasLost);
    stopAwaitingAnswer();
    engine.forget(this); // Last, so that shutdown also waits for the report of a release.
  }
}
