package io.dmutex.redis.contract.broken;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.config.Timing;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.Finding;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The real backend with one {@link Flaw}. */
final class BrokenBackend implements Backend, BackendAdmin {
  private final Backend real;
  private final Flaw flaw;
  private final Set<String> namesSentBack = ConcurrentHashMap.newKeySet();

  BrokenBackend(Backend real, Flaw flaw) {
    this.real = real;
    this.flaw = flaw;
  }

  @Override
  public Attempt request(LockRequest request, LockListener listener) {
    Distorted distorted = new Distorted(request.name(), listener);
    String own = flaw == Flaw.EVERY_ATTEMPT_HAS_ITS_OWN_LOCK ? request.id() : "";
    LockRequest sent =
        new LockRequest(
            stored(request.name()) + own,
            request.id(),
            request.holder(),
            request.waits(),
            request.maxWaitNanos());
    Attempt attempt = real.request(sent, distorted);
    return () ->
        flaw == Flaw.A_WAITER_IS_NEVER_WITHDRAWN && !distorted.granted
            ? completedFuture(Attempt.Ending.ENDED)
            : attempt.end();
  }

  @Override
  public Timing timing() {
    return real.timing();
  }

  @Override
  public String describe() {
    return "a lock in which " + flaw;
  }

  @Override
  public BackendAdmin admin() {
    return this;
  }

  @Override
  public CompletableFuture<List<MutexWaiter>> waiters(String name, int limit) {
    return real.admin().waiters(stored(name), limit);
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return real.admin().inspect(stored(name));
  }

  @Override
  public CompletableFuture<List<MutexInfo>> holders(String name) {
    return real.admin().holders(stored(name));
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit, Runnable onProgress) {
    return real.admin().list(prefix, limit, onProgress);
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    return real.admin().breakHold(stored(name), holdId);
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    return real.admin().check();
  }

  @Override
  public void close() {
    real.close();
  }

  private String stored(String name) {
    return flaw == Flaw.NAMES_IGNORE_CASE ? name.toLowerCase(Locale.ROOT) : name;
  }

  private final class Distorted implements LockListener {
    private final String name;
    private final LockListener engine;
    private volatile boolean queued;
    private volatile boolean granted;

    Distorted(String name, LockListener engine) {
      this.name = name;
      this.engine = engine;
    }

    @Override
    public void confirmed(long validUntil) {
      queued = true;
      engine.confirmed(believed(validUntil));
    }

    @Override
    public void granted(long token, long validUntil) {
      granted = true;
      if (flaw == Flaw.A_WAITER_LOSES_ITS_PLACE && queued && namesSentBack.add(name)) {
        engine.lost("it must queue again");
      } else {
        engine.granted(flaw == Flaw.TOKENS_STAND_STILL ? 1 : token, believed(validUntil));
      }
    }

    @Override
    public void busy() {
      engine.busy();
    }

    @Override
    public void lost(String reason) {
      if (flaw != Flaw.A_HOLD_NEVER_LAPSES || !granted) {
        engine.lost(reason);
      }
    }

    @Override
    public void unreachable(Throwable cause) {
      if (flaw == Flaw.AN_OUTAGE_PASSES_FOR_BUSY) {
        engine.busy();
      } else {
        engine.unreachable(cause);
      }
    }

    @Override
    public void refused(Throwable cause) {
      engine.refused(cause);
    }

    private long believed(long validUntil) {
      return switch (flaw) {
        case A_HOLD_NEVER_LAPSES -> validUntil + Duration.ofDays(1).toNanos();
        case VALIDITY_COUNTS_FROM_THE_REPLY ->
            System.nanoTime() + timing().lease().minus(timing().margin()).toNanos();
        default -> validUntil;
      };
    }
  }
}
