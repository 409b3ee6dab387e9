package io.dmutex.internal.engine;

import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.concurrent.Waits;
import io.dmutex.internal.text.Durations;
import io.dmutex.spi.Backend;
import io.dmutex.spi.Holder;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What all of one client's locks share: the backend, the threads and the table of locks.
 *
 * <p>While it holds a monitor, no engine class calls the backend or a user, or waits for a lock
 * such as the timer's. Before Java 24, virtual threads that did so could pin every carrier and
 * deadlock.
 */
final class Engine {
  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

  /**
   * How long a call that failed waits for its clean-up. A healthy backend is then already clean
   * when the caller looks, and a silent one delays the caller no further.
   */
  static final long CLEAN_UP_GRACE = Duration.ofMillis(100).toNanos();

  /** How soon a holder is told after its machine wakes up, at the latest. */
  private static final long WAKE_CHECK = Duration.ofMillis(200).toNanos();

  /** Only {@link Recovery} changes it. */
  volatile Backend backend;

  final long timeoutNanos;

  /** A hold with more validity than this will be seen by the next sweep, and needs no timer. */
  final long horizonNanos;

  final EngineThreads threads;
  final Scheduler timer;
  final Scheduler deadlines;
  final Admission admission = new Admission(this);
  final Events events;
  final LockTable table = new LockTable();
  final ThreadOwners owners = new ThreadOwners(this);
  final Drain drain;
  final Candidates candidates = new Candidates(this);
  final OutageLog outages = new OutageLog(this);
  final LossLog losses;
  final Blockers blockers;

  private final Holder unlabelled = Holder.thisProcess("");
  private final UUID firstId = UUID.randomUUID();
  private final AtomicLong idsUsed = new AtomicLong();
  private final AtomicLong openClaims = new AtomicLong();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final CompletableFuture<Boolean> emptied = new CompletableFuture<>();

  private volatile boolean hasBeenAnswered;
  private volatile @Nullable Recovery recovery;

  /** Touched only by the scheduler of deadlines. */
  private long suspendedAtLastCheck;

  Engine(Backend backend, EngineThreads threads) {
    this.backend = backend;
    this.threads = threads;
    timeoutNanos = backend.timing().timeout().toNanos();
    timer = threads.timer();
    deadlines = threads.deadlines();
    drain = new Drain(table, timer);
    events = new Events(threads);
    losses = new LossLog(threads);
    blockers = new Blockers(this, firstId);
    long sweepPeriod = backend.timing().lease().toNanos() / 4;
    horizonNanos = sweepPeriod + sweepPeriod / 2;
    deadlines.every(sweepPeriod, this::sweep);
    deadlines.every(WAKE_CHECK, this::sweepIfWoken);
    String namespace = backend.describeNamespace();
    LOG.info(
        "Lock client started on {}{}, lease {}",
        backend.describe(),
        namespace.isEmpty() ? "" : ", " + namespace,
        Durations.format(backend.timing().lease()));
  }

  /** Has the recovery stop when the client is closed. */
  void own(Recovery owned) {
    recovery = owned;
  }

  long now() {
    return timer.now();
  }

  /** Returns the nanoseconds for which this machine has been suspended. */
  long suspended() {
    return threads.suspensions().totalNanos();
  }

  /**
   * Returns the suspended time that lies before the request which gave this validity. No validity
   * is longer than the lease, so the request was sent a lease before its end, or later.
   */
  long suspendedBeforeRequest(long validUntil) {
    return threads.suspensions().totalNanosBefore(validUntil - backend.timing().lease().toNanos());
  }

  String newId() {
    long low = firstId.getLeastSignificantBits() + idsUsed.getAndIncrement();
    return new UUID(firstId.getMostSignificantBits(), low).toString();
  }

  Holder holder(String label) {
    return label.isEmpty() ? unlabelled : Holder.thisProcess(label);
  }

  /** Throws unless the client can take one more call. */
  void requireRoomFor(LockSpec lock) {
    requireOpen();
    // A call counts until its callback has begun, which bounds the queue of those too.
    admission.checkRoomFor(lock, openClaims.get() + threads.callbackBacklog());
  }

  /** Remembers a claim until it has ended, and says what to do with it now. */
  Waiters.Next register(Claim claim) {
    openClaims.incrementAndGet();
    return table.addWaiter(claim, admission.maxSentPerName());
  }

  /** Tells whether a call may go on. Ask after registering, or shutdown could miss its claim. */
  boolean mayGoOn(Acquisition acquisition) {
    return !closed.get() && drain.admits(acquisition);
  }

  /** Call it once for each registered claim. */
  void forget(Claim claim) {
    admission.remove(claim, claim.isSent());
    if (table.remove(claim)) {
      admission.sendWaiters(claim.name());
    }
    openClaims.decrementAndGet();
    noteIfEmptied();
  }

  void noteAnswer() {
    outages.noteAnswer();
    if (!hasBeenAnswered) {
      hasBeenAnswered = true;
    }
  }

  /** Tells whether the backend has ever answered a request. */
  boolean hasBeenAnswered() {
    return hasBeenAnswered;
  }

  void requireOpen() {
    if (closed.get()) {
      throw new IllegalStateException("The lock client is closed");
    }
  }

  MutexUnavailableException unavailable(String action, String reason, @Nullable Throwable cause) {
    String why =
        cause == null ? reason : Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    return new MutexUnavailableException(
        "Could not %s: %s is unavailable: %s".formatted(action, backend.describe(), why), cause);
  }

  void close() {
    if (closed.get()) {
      return;
    }
    // First, so that a leader's work can finish under a valid hold and with other locks.
    candidates.closeAll(backend.timing().lease().toNanos());
    if (!closed.compareAndSet(false, true)) {
      return;
    }
    Recovery owned = recovery;
    if (owned != null) {
      owned.stop();
    }
    List<Claim> open = table.claims();
    // Waiters go first, or a lock released below would be handed to one of them. The last goes
    // first of all, so that none that is held back is sent in place of another.
    for (int i = open.size() - 1; i >= 0; i--) {
      open.get(i).acquisition().cancel();
    }
    long notice = 0;
    for (Claim claim : open) {
      notice = Math.max(notice, claim.acquisition().endHoldForShutdown());
    }
    noteIfEmptied();
    Waits.awaitUninterruptibly(emptied, notice + timeoutNanos);
    try {
      if (owned != null && owned.distrustsBackend()) {
        // A healthy member may wait that long for its guests.
        owned.closeWithin(backend, 2 * backend.timing().lease().toNanos() + timeoutNanos);
      } else {
        backend.close();
      }
    } finally {
      table.claims().forEach(Claim::abandon);
      blockers.close();
      losses.close();
      threads.stop(timeoutNanos);
    }
  }

  private void noteIfEmptied() {
    if (closed.get() && openClaims.get() == 0) {
      emptied.complete(true);
    }
  }

  private void sweep() {
    table.grants().forEach(claim -> claim.acquisition().watchHoldOf(claim));
    owners.releaseForEndedThreads();
    timer.after(0, candidates::wakeAll);
  }

  private void sweepIfWoken() {
    long suspended = suspended();
    if (suspended != suspendedAtLastCheck) {
      suspendedAtLastCheck = suspended;
      sweep();
    }
  }
}
