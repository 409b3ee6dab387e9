package io.dmutex.internal.engine;

import io.dmutex.LeaderWork;
import io.dmutex.Leadership;
import io.dmutex.MutexEvent;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.concurrent.Failures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands for a lock again and again, and has a {@link Term} each time that it wins.
 *
 * <pre>
 * standing ──granted──▶ in a term ──the work has returned──▶ pausing ──▶ standing
 * </pre>
 *
 * <p>Invariant: it has one acquisition or one term at a time, and each term rests on a new
 * acquisition. Once it is stopping it begins neither.
 */
final class Candidate implements Leadership {
  private static final Logger LOG = LoggerFactory.getLogger(Candidate.class);

  /** Work that ends by itself, or a backend that refuses, must not be tried again at full speed. */
  private static final long PAUSE = Duration.ofSeconds(1).toNanos();

  private final Engine engine;
  private final LockSpec lock;
  private final LeaderWork work;

  /** Completes when it is stopping, and nothing of its own is left at the backend. */
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();

  /** Whether it has failed to stand since its last term, and has said so. */
  private volatile boolean failing;

  // Guarded by this monitor.
  private @Nullable Acquisition standing;
  private @Nullable Term term;
  private boolean pausing = true;
  private boolean stopping;

  private Candidate(Engine engine, LockSpec lock, LeaderWork work) {
    this.engine = engine;
    this.lock = lock;
    this.work = work;
  }

  static Candidate start(Engine engine, LockSpec lock, LeaderWork work) {
    engine.requireOpen();
    Candidate candidate = new Candidate(engine, lock, work);
    engine.candidates.add(candidate);
    candidate.stopped.thenRun(() -> engine.candidates.remove(candidate));
    candidate.stand();
    return candidate;
  }

  @Override
  public boolean isLeader() {
    Term present = term();
    return present != null && present.isUnderWay();
  }

  @Override
  public void resign() {
    Term present = term();
    if (present != null) {
      present.end();
    }
  }

  @Override
  public void close() {
    stop();
    awaitStop(Waits.FOR_EVER);
  }

  @Override
  public String toString() {
    return "Leadership of " + lock;
  }

  /** Begins to close. */
  void stop() {
    Acquisition waiting;
    boolean idle;
    synchronized (this) {
      stopping = true;
      waiting = standing;
      idle = pausing;
    }
    if (idle) {
      stopped.complete(null);
    } else if (waiting != null) {
      waiting.cancel();
    }
    resign();
  }

  /** Waits for the end of {@link #stop}, unless the caller is the work that it would wait for. */
  void awaitStop(long nanos) {
    Term present = term();
    if (present == null || !present.isOnCurrentThread()) {
      Waits.awaitUninterruptibly(stopped, nanos);
    }
  }

  /** Stops counting on the client's threads, which have ended. A term still ends by itself. */
  void abandon() {
    stop();
    if (term() == null) {
      stopped.complete(null);
    }
  }

  private void stand() {
    synchronized (this) {
      if (stopping) {
        return;
      }
      pausing = false;
    }
    Acquisition acquisition;
    try {
      acquisition = Acquisition.start(engine, lock, /* waits= */ true, Waits.FOR_EVER, null);
    } catch (IllegalStateException clientClosed) {
      stopAfter(Outcome.NOTHING_TO_WAIT_FOR);
      return;
    } catch (MutexUnavailableException | OutOfMemoryError noRoom) {
      standAgainAfterFailure(noRoom);
      return;
    }
    boolean withdraw;
    synchronized (this) {
      standing = acquisition;
      withdraw = stopping;
    }
    if (withdraw) {
      acquisition.cancel();
    }
    // Not on the backend's thread, since starting a thread or writing to the log can block.
    acquisition.outcome().thenAcceptAsync(this::decided, engine.threads.interrupts());
  }

  private void decided(Outcome outcome) {
    EngineHold hold = outcome.hold();
    if (hold != null) {
      beginTerm(hold);
    } else if (outcome.type() == MutexEvent.Type.CANCELLED) {
      stopAfter(outcome.cleanedUp());
    } else {
      standAgainAfterFailure(engine.unavailable("acquire " + lock, "it refused", outcome.cause()));
    }
  }

  private void beginTerm(EngineHold hold) {
    Term next = new Term(engine, lock, hold, work);
    boolean wanted;
    synchronized (this) {
      standing = null;
      wanted = !stopping;
      term = wanted ? next : null;
    }
    if (!wanted) {
      stopAfter(hold.discard());
      return;
    }
    try {
      next.begin().thenAccept(cutShort -> standAgainAfter(cutShort ? 0 : PAUSE));
      failing = false;
    } catch (OutOfMemoryError noThread) {
      hold.discard();
      standAgainAfterFailure(noThread);
    }
  }

  private void standAgainAfterFailure(Throwable failure) {
    boolean first = !failing;
    failing = true;
    standAgainAfter(PAUSE);
    if (first) {
      Failures.warn(LOG, "Could not stand for {}; trying again every second", lock, failure);
    }
  }

  private void standAgainAfter(long nanos) {
    boolean again;
    synchronized (this) {
      standing = null;
      term = null;
      pausing = true;
      again = !stopping;
    }
    if (again) {
      engine.timer.after(nanos, this::stand);
    } else {
      stopped.complete(null);
    }
  }

  private void stopAfter(CompletableFuture<?> cleanUp) {
    synchronized (this) {
      stopping = true;
    }
    engine.timer.atMost(Waits.CLEAN_UP_GRACE, cleanUp).thenRun(() -> stopped.complete(null));
  }

  private synchronized @Nullable Term term() {
    return term;
  }
}
