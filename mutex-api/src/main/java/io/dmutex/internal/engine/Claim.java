package io.dmutex.internal.engine;

import io.dmutex.internal.Names;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Holder;
import io.dmutex.spi.Ticket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The engine's side of one attempt on one name: what the backend has said, and until when. */
final class Claim implements Attempt {
  private static final Logger LOG = LoggerFactory.getLogger(Claim.class);

  private final Engine engine;
  private final Acquisition acquisition;
  private final String name;
  private final String id;

  /** Completes with whether the backend found the lock already lost. */
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  // The clock is read under this monitor too, so a lapse that one thread saw binds all others.
  private @Nullable Ticket ticket;
  private boolean ending;
  private boolean granted;
  private boolean queued;
  private long token;
  private long validUntil;
  private @Nullable Throwable trouble;

  Claim(Engine engine, Acquisition acquisition, String name, String id) {
    this.engine = engine;
    this.acquisition = acquisition;
    this.name = name;
    this.id = id;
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

  /** Sends the request. Called once for every claim, even one that was ended meanwhile. */
  void send() {
    Ticket issued = request();
    boolean endNow;
    synchronized (this) {
      ticket = issued;
      endNow = ending;
    }
    if (endNow) {
      endAtBackend(issued);
    }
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
    return queued || granted ? validUntil - System.nanoTime() : 0;
  }

  synchronized boolean isKnownToBeQueued() {
    return queued && trouble == null && remaining() > 0;
  }

  /** Returns the backend's failure since its last confirmation. */
  synchronized @Nullable Throwable trouble() {
    return trouble;
  }

  boolean wasFoundLost() {
    return ended.getNow(false);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public Holder holder() {
    return acquisition.holder();
  }

  @Override
  public boolean waits() {
    return acquisition.waits();
  }

  @Override
  public long maxWaitNanos() {
    return acquisition.nanosLeft();
  }

  @Override
  public synchronized void confirmed(long until) {
    // The holder may already have seen the lapse, so a late reply revives nothing.
    if (ending || (granted && remaining() <= 0)) {
      return;
    }
    if (!(queued || granted) || until - validUntil > 0) {
      validUntil = until;
    }
    queued |= !granted;
    trouble = null;
  }

  @Override
  public void granted(long grantedToken, long until) {
    synchronized (this) {
      if (ending || granted) {
        return;
      }
      granted = true;
      token = grantedToken;
      validUntil = until;
      trouble = null;
    }
    acquisition.onGranted(this);
  }

  @Override
  public void busy() {
    acquisition.onBusy(this);
  }

  @Override
  public void lost(String reason) {
    synchronized (this) {
      if (ending) {
        return;
      }
    }
    acquisition.onLost(this, reason);
  }

  @Override
  public synchronized void unreachable(Throwable cause) {
    trouble = cause;
  }

  @Override
  public void refused(Throwable cause) {
    unreachable(cause);
    acquisition.onRefused(this, cause);
  }

  private Ticket request() {
    if (!engine.register(this)) {
      acquisition.cancel();
    } else {
      try {
        return engine.backend.request(this);
      } catch (RuntimeException e) {
        refused(e);
      }
    }
    return () -> CompletableFuture.completedFuture(Ticket.Ending.ENDED);
  }

  private void end() {
    Ticket issued;
    synchronized (this) {
      if (ending) {
        return;
      }
      ending = true;
      issued = ticket;
    }
    // Without a ticket, the request is still under way, and send() ends it.
    if (issued != null) {
      endAtBackend(issued);
    }
  }

  private void endAtBackend(Ticket issued) {
    try {
      // Past its validity the lock may simply have expired while the release was on its way.
      issued
          .end()
          .whenComplete(
              (found, never) -> finish(found == Ticket.Ending.WAS_LOST && remaining() > 0));
    } catch (RuntimeException e) {
      LOG.error("Could not end an attempt on lock {}", Names.quote(name), e);
      finish(false);
    }
  }

  private void finish(boolean wasLost) {
    ended.complete(wasLost);
    engine.forget(this); // Last, so that shutdown also waits for the report of a release.
  }
}
