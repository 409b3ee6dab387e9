package io.dmutex.internal.engine;

import io.dmutex.spi.Attempt;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import io.dmutex.spi.RestartWaitException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Shows whether a backend still works: it takes a name that nobody else uses, keeps it for a lease,
 * which takes renewals, and releases it. Only its reports may come from several threads.
 */
final class Probe implements LockListener {
  enum Verdict {
    PENDING,
    WORKS,
    LOST,
    STUCK
  }

  private final Engine engine;
  private final long limit;
  private @Nullable Attempt attempt;
  private @Nullable CompletableFuture<?> ended;

  /** When the step under way began: the wait for the grant, the hold, or the release. */
  private volatile long since;

  private volatile long validUntil;
  private volatile boolean granted;
  private volatile boolean lost;

  /** Creates a probe that allows so many nanoseconds for the grant, and for the release. */
  Probe(Engine engine, long limit) {
    this.engine = engine;
    this.limit = limit;
    this.since = engine.now();
  }

  /** Takes the next step, if it is time, and says what is known. */
  Verdict advance() {
    if (attempt == null) {
      String id = engine.newId();
      attempt =
          engine.backend.request(
              new LockRequest("dmutex-check-" + id, id, engine.holder("check"), true, limit), this);
    }
    if (ended != null && ended.isDone()) {
      return Verdict.WORKS;
    }
    if (ended == null && (lost || (granted && validUntil - engine.now() <= 0))) {
      return Verdict.LOST;
    }
    if (ended == null && granted) {
      if (engine.now() - since >= engine.backend.timing().lease().toNanos()) {
        since = engine.now();
        end();
      }
      return Verdict.PENDING;
    }
    return engine.now() - since > limit ? Verdict.STUCK : Verdict.PENDING;
  }

  /** Gives the name back. */
  void end() {
    if (attempt != null && ended == null) {
      ended = attempt.end();
    }
  }

  @Override
  public void confirmed(long until) {
    validUntil = until;
  }

  @Override
  public void granted(long token, long until) {
    validUntil = until;
    since = engine.now();
    granted = true;
  }

  @Override
  public void busy() {}

  @Override
  public void lost(String reason) {
    lost = true;
  }

  @Override
  public void unreachable(Throwable cause) {
    if (cause instanceof RestartWaitException wait && !granted) {
      since = engine.now() + wait.timeLeft().toNanos();
    }
  }

  @Override
  public void refused(Throwable cause) {}
}
