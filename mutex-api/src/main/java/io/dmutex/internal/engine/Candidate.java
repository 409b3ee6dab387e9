package io.dmutex.internal.engine;

import io.dmutex.LeaderWork;
import io.dmutex.Leadership;
import io.dmutex.MutexEvent;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.concurrent.Failures;
import io.dmutex.internal.concurrent.Waits;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands for a lock again and again, and has a {@link Term} each time that it wins.
 *
 * <pre>
 * pausing ──▶ standing ──granted──▶ in a term ──the work has returned──▶ pausing
 * </pre>
 *
 * <p>Invariant: it has one acquisition or one term at a time, and each term rests on a new
 * acquisition. Once it is stopping it begins neither.
 *
 * <p>Every event only {@link #wake}s it, and it then looks for itself what is due. The engine wakes
 * it regularly too, so a step that a lack of memory has cut short is made up for.
 */
final class Candidate implements Leadership {
  private static final Logger LOG = LoggerFactory.getLogger(Candidate.class);

  /** Work that ends by itself, or a backend that refuses, must not be tried again at full speed. */
  private static final long PAUSE = Duration.ofSeconds(1).toNanos();

  private final Engine engine;
  private final LockSpec lock;
  private final LeaderWork work;
  private final AtomicBoolean stopping = new AtomicBoolean();

  /** Completes when it is stopping, and has neither an acquisition nor a term. */
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();

  // Changed only by tasks of the engine's timer.
  private volatile @Nullable Term term;
  private volatile CompletableFuture<?> withdrawn = Outcome.NOTHING_TO_WAIT_FOR;
  private @Nullable Acquisition standing;
  private long pauseEnd;

  /** Whether it has failed to stand since its last term, and has said so. */
  private boolean failing;

  Candidate(Engine engine, LockSpec lock, LeaderWork work) {
    this.engine = engine;
    this.lock = lock;
    this.work = work;
    pauseEnd = engine.now();
  }

  @Override
  public boolean isLeader() {
    Term present = term;
    return present != null && present.isUnderWay();
  }

  @Override
  public void resign() {
    Term present = term;
    if (present != null && present.isUnderWay()) {
      present.interrupt();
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

  /** Has it take the steps that are due. */
  void wake() {
    engine.timer.execute(this::advance);
  }

  /** Begins to close. */
  void stop() {
    if (stopping.compareAndSet(false, true)) {
      Term present = term;
      if (present != null) {
        present.interrupt();
      }
    }
    wake();
  }

  /** Waits for the end of {@link #stop}, unless the caller is the work that it would wait for. */
  void awaitStop(long nanos) {
    Term present = term;
    if (present == null || !present.isOnCurrentThread()) {
      Waits.awaitUninterruptibly(stopped, nanos);
      Waits.awaitUninterruptibly(withdrawn, Math.min(nanos, Engine.CLEAN_UP_GRACE));
    }
  }

  private void advance() {
    Acquisition acquisition = standing;
    if (acquisition != null && stopping.get()) {
      acquisition.cancel();
    }
    if (acquisition != null && acquisition.outcome().isDone()) {
      decided(acquisition.outcome().join());
      standing = null;
    }
    Term present = term;
    if (present != null && present.isOver()) {
      pause(present.wasInterrupted() ? 0 : PAUSE);
      term = null;
    }
    if (standing != null || term != null) {
      return;
    }
    if (stopping.get()) {
      engine.candidates.remove(this);
      stopped.complete(null);
    } else if (engine.now() - pauseEnd >= 0) {
      stand();
    }
  }

  private void stand() {
    try {
      Acquisition acquisition =
          Acquisition.start(engine, lock, /* waits= */ true, Waits.FOR_EVER, null);
      standing = acquisition;
      acquisition.outcome().thenRun(this::wake);
    } catch (IllegalStateException clientClosed) {
      stop();
    } catch (MutexUnavailableException noRoom) {
      failed(noRoom);
    }
  }

  private void decided(Outcome outcome) {
    EngineHold hold = outcome.hold();
    if (hold != null) {
      beginTerm(hold);
    } else if (outcome.type() == MutexEvent.Type.CANCELLED) {
      withdrawn = outcome.cleanedUp();
      stopping.set(true);
    } else {
      failed(engine.unavailable("acquire " + lock, "it refused", outcome.cause()));
    }
  }

  private void beginTerm(EngineHold hold) {
    Term next = new Term(engine, lock, hold, work, this::wake);
    term = next;
    // Asked after the term is set, so that either this or stop() sees the other.
    if (stopping.get()) {
      term = null;
      withdrawn = hold.discard();
      return;
    }
    try {
      engine.threads.leaders().execute(next);
      failing = false;
    } catch (OutOfMemoryError noThread) {
      term = null;
      hold.discard();
      failed(noThread);
    }
  }

  private void failed(Throwable failure) {
    pause(PAUSE);
    if (!failing) {
      failing = true;
      Runnable warn =
          () -> Failures.warn(LOG, "Could not stand for {}; trying every second", lock, failure);
      // Elsewhere, since a slow log must not hold up the timer.
      Failures.contain(() -> engine.threads.callbacks().execute(warn));
    }
  }

  private void pause(long nanos) {
    pauseEnd = engine.now() + nanos;
    engine.timer.after(nanos, this::advance);
  }
}
