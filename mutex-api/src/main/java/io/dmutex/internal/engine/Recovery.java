package io.dmutex.internal.engine;

import io.dmutex.internal.concurrent.Failures;
import io.dmutex.internal.concurrent.Waits;
import io.dmutex.spi.Backend;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a client back after memory has run out. The error can strike any line, also in a driver
 * that swallows it, so the backend is judged by what it does afterwards, and replaced whole.
 *
 * <pre>
 * TRUSTED ──memory ran out──▶ SUSPECT ──stuck, and no hold is valid──▶ REPLACING ──▶ TRUSTED
 * </pre>
 *
 * <p>Stuck means that a {@link Probe} fails, or that a claim has had no confirmation for two
 * leases. An outage looks the same, and then a fresh backend does no harm.
 *
 * <p>Invariant: a backend with a valid grant is never closed, so this costs nobody a hold.
 */
final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
  private static final long MAX_PERIOD = Duration.ofSeconds(1).toNanos();

  private enum State {
    TRUSTED,
    SUSPECT,
    REPLACING
  }

  private final Engine engine;
  private final Supplier<Backend> opener;
  private final ThreadFactory threads;
  private final Supplier<Reference<?>> canaries;
  private final long period;
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
  private volatile State state = State.TRUSTED;

  /** Guarded by this. */
  private boolean stopping;

  private volatile Reference<?> canary;

  // Touched only by the engine's timer.
  private long exhaustionsSeen = Failures.exhaustions();
  private boolean needsRepair;
  private boolean needsRequeue;
  private @Nullable Probe probe;
  private long probingSince;

  /**
   * Begins to watch.
   *
   * @param canaries makes references that are cleared when memory runs out
   */
  Recovery(
      Engine engine,
      Supplier<Backend> opener,
      ThreadFactory threads,
      Supplier<Reference<?>> canaries) {
    this.engine = engine;
    this.opener = opener;
    this.threads = threads;
    this.canaries = canaries;
    canary = canaries.get();
    period = Math.min(MAX_PERIOD, engine.backend.timing().lease().toNanos() / 8);
    engine.timer.every(period, this::check);
  }

  /** The JVM clears every soft reference before it throws an error for a full heap. */
  static Reference<?> newCanary() {
    return new SoftReference<>(new Object());
  }

  /** After this returns, the engine's backend stays the same. */
  void stop() {
    synchronized (this) {
      stopping = true;
    }
    stopped.complete(true);
    engine.timer.execute(this::dropProbe);
  }

  /** Tells whether memory may have run out since the backend was opened. */
  boolean distrustsBackend() {
    return state != State.TRUSTED || canary.get() == null;
  }

  /** Closes a backend on another thread, since one that has lost a thread may never finish. */
  void closeWithin(Backend backend, long nanos) {
    CompletableFuture<Void> closed =
        CompletableFuture.runAsync(
            () -> Failures.contain(backend::close), task -> threads.newThread(task).start());
    Waits.awaitUninterruptibly(closed, nanos);
  }

  private void check() {
    if (state == State.REPLACING || stopped.isDone() || noticeShortage()) {
      return;
    }
    if (needsRepair) {
      repair();
    }
    if (state == State.SUSPECT && isStuck()) {
      dropProbe();
      if (hasValidGrant(engine.backend)) {
        beginProbing();
      } else {
        beginReplacing();
      }
    }
  }

  /** Tells whether memory has run out since the last check, and so may still be short. */
  private boolean noticeShortage() {
    long exhaustions = Failures.exhaustions();
    if (canary.get() != null && exhaustions == exhaustionsSeen) {
      return false;
    }
    state = State.SUSPECT;
    needsRepair = true;
    // A collector may also clear the canary early, which must not cost waiters their places.
    needsRequeue |= exhaustions != exhaustionsSeen;
    exhaustionsSeen = exhaustions;
    canary = canaries.get();
    return true;
  }

  private void repair() {
    for (Claim claim : engine.table.claims()) {
      claim.acquisition().resume(claim);
    }
    if (needsRequeue) {
      // A waiter whose wake-up was dropped would still be confirmed, and block its queue.
      requeue(engine.backend);
    }
    beginProbing();
    needsRepair = false;
    needsRequeue = false;
  }

  private void beginProbing() {
    probingSince = engine.now();
    nextProbe();
  }

  private void nextProbe() {
    dropProbe();
    probe = new Probe(engine, stuckAfter());
  }

  private boolean isStuck() {
    if (probe != null) {
      Probe.Verdict verdict;
      try {
        verdict = probe.advance();
      } catch (RuntimeException broken) {
        verdict = Probe.Verdict.STUCK;
      }
      // A healthy backend may still be finding out what the shortage has cost it.
      if (verdict == Probe.Verdict.LOST && engine.now() - probingSince < stuckAfter()) {
        nextProbe();
      } else if (verdict == Probe.Verdict.LOST || verdict == Probe.Verdict.STUCK) {
        return true;
      }
      if (verdict == Probe.Verdict.WORKS) {
        probe = null;
      }
    }
    long limit = stuckAfter();
    return probe == null
        && engine.table.claims().stream().anyMatch(claim -> claim.unconfirmedFor() > limit);
  }

  /** Longer than the lease for which a healthy backend may pause when a server or member dies. */
  private long stuckAfter() {
    return 2 * engine.backend.timing().lease().toNanos();
  }

  private void dropProbe() {
    if (probe != null) {
      Failures.contain(probe::end);
      probe = null;
    }
  }

  private void beginReplacing() {
    Backend stuck = engine.backend;
    Backend absent = new AbsentBackend(stuck.timing(), stuck.describe());
    Thread thread = threads.newThread(new Replacement(stuck, absent));
    state = State.REPLACING;
    try {
      thread.start();
    } catch (OutOfMemoryError noThread) {
      state = State.SUSPECT;
      needsRepair = true;
    }
  }

  private synchronized boolean install(Backend backend) {
    if (!stopping) {
      engine.backend = backend;
    }
    return !stopping;
  }

  private void requeue(Backend from) {
    claimsAt(from).forEach(claim -> claim.acquisition().startOver(claim));
  }

  private boolean hasValidGrant(Backend backend) {
    return claimsAt(backend).stream().anyMatch(Claim::isValidGrant);
  }

  private List<Claim> claimsAt(Backend backend) {
    return engine.table.claims().stream().filter(claim -> claim.wasSentTo(backend)).toList();
  }

  /** Closes a stuck backend and opens another. If memory runs out again, it goes on from there. */
  private final class Replacement implements Runnable {
    private final Backend stuck;
    private final Backend absent;
    private boolean hasClosed;
    private @Nullable Backend next;
    private boolean done;

    Replacement(Backend stuck, Backend absent) {
      this.stuck = stuck;
      this.absent = absent;
    }

    @Override
    public void run() {
      Runnable attempt = this::attempt;
      Runnable pause = () -> Waits.awaitUninterruptibly(stopped, MAX_PERIOD);
      Failures.contain(attempt);
      while (!done) {
        Failures.contain(pause);
        Failures.contain(attempt);
      }
    }

    private void attempt() {
      if (!hasClosed && next == null) {
        if (!install(absent)) {
          done = true;
          return;
        }
        requeue(stuck);
        // From here on it can grant nothing, but it may have done so at the last moment.
        if (hasValidGrant(stuck)) {
          next = stuck;
        } else {
          closeStuck();
        }
      }
      if (hasClosed) {
        List<Claim> left = claimsAt(stuck);
        Claim.endAll(left);
        left.forEach(Claim::abandon);
      }
      if (next == null && !stopped.isDone()) {
        next = opener.get();
      }
      if (next != null && !install(next)) {
        done = true;
        awaitClaimsAt(next, engine.timeoutNanos);
        closeWithin(next, engine.timeoutNanos);
        return;
      }
      requeue(absent);
      state = hasClosed ? State.TRUSTED : State.SUSPECT;
      done = true;
    }

    private void closeStuck() {
      LOG.warn("Memory ran out, and {} has not worked since; starting afresh", stuck.describe());
      // Closing may free lapsed locks at once, so their holders hear first.
      claimsAt(stuck).forEach(claim -> claim.acquisition().watchHoldOf(claim));
      awaitClaimsAt(stuck, stuck.timing().margin().toNanos());
      closeWithin(stuck, engine.timeoutNanos);
      hasClosed = true;
    }

    private void awaitClaimsAt(Backend backend, long nanos) {
      Waits.awaitUninterruptibly(Claim.whenEnded(claimsAt(backend)), nanos);
    }
  }
}
