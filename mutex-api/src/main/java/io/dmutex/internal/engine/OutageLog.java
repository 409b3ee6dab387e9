package io.dmutex.internal.engine;

import io.dmutex.spi.RestartWaitException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs one line when an outage or a restart wait begins, and one when it ends. It learns of them
 * from the client's claims. Most failures are cured by the next try, so one counts as an outage
 * only if it still stands a second later.
 */
final class OutageLog {
  private static final Logger LOG = LoggerFactory.getLogger(OutageLog.class);
  private static final long PERIOD = Duration.ofSeconds(1).toNanos();

  private record Failure(Claim claim, Throwable cause) {}

  private final Engine engine;

  /** The latest failure; null while there is nothing to watch. */
  private final AtomicReference<@Nullable Failure> latest = new AtomicReference<>();

  /** The latest report of the restart wait that is under way. */
  private final AtomicReference<@Nullable RestartWaitException> restartWait =
      new AtomicReference<>();

  /** Whether the backend has answered anyone in the present period. */
  private volatile boolean answered = true;

  OutageLog(Engine engine) {
    this.engine = engine;
  }

  void noteAnswer() {
    if (!answered) {
      answered = true;
    }
  }

  void noteFailure(Claim claim, Throwable cause) {
    if (cause instanceof RestartWaitException wait) {
      noteAnswer();
      noteRestartWait(wait);
      return;
    }
    Failure failure = new Failure(claim, cause);
    if (latest.getAndSet(failure) == null) {
      watch(failure, /* inOutage= */ false);
    }
  }

  /** Judges a failure a period from now. */
  private void watch(Failure failure, boolean inOutage) {
    answered = false;
    engine.timer.after(PERIOD, () -> judge(failure, inOutage));
  }

  private void judge(Failure watched, boolean wasInOutage) {
    Failure last = Objects.requireNonNull(latest.get());
    boolean inOutage = stands(watched.claim()) || (wasInOutage && !answered);
    if (inOutage && !wasInOutage) {
      log(
          () ->
              LOG.warn("Cannot use {}: {}", engine.backend.describe(), last.cause().getMessage()));
    } else if (wasInOutage && !inOutage) {
      log(() -> LOG.info("Can use {} again", engine.backend.describe()));
    }
    if (inOutage || isFailing(last.claim()) || !latest.compareAndSet(last, null)) {
      watch(last, inOutage);
    }
  }

  private boolean stands(Claim claim) {
    if (claim.wasGranted()) {
      // A Redlock's holder also hears of a minority's failures, which do not delay its renewals.
      return isFailing(claim) && claim.remaining() < engine.backend.timing().lease().toNanos() / 2;
    }
    // A call that failed may have left by now.
    return isFailing(claim) || !answered;
  }

  private static boolean isFailing(Claim claim) {
    return claim.isTroubled() && !(claim.trouble() instanceof RestartWaitException);
  }

  private void noteRestartWait(RestartWaitException wait) {
    if (!wait.timeLeft().isZero() && restartWait.getAndSet(wait) == null) {
      String reason = wait.getMessage();
      log(() -> LOG.warn("A restart wait has begun on {}: {}", engine.backend.describe(), reason));
      awaitEndOf(wait);
    }
  }

  private void awaitEndOf(RestartWaitException wait) {
    engine.timer.after(
        wait.timeLeft().toNanos(),
        () -> {
          RestartWaitException last = Objects.requireNonNull(restartWait.get());
          if (last.timeLeft().isZero() && restartWait.compareAndSet(last, null)) {
            log(() -> LOG.info("The restart wait on {} is over", engine.backend.describe()));
          } else {
            awaitEndOf(last);
          }
        });
  }

  /** A log may block, and neither the timer nor a backend's thread must. */
  private void log(Runnable line) {
    engine.threads.callbacks().execute(line);
  }
}
