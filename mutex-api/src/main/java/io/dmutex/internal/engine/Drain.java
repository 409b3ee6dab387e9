package io.dmutex.internal.engine;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The time before a client closes, in which work under a lock may finish and no other begins. */
final class Drain {
  /** Polling keeps this rare state off the path of every release. */
  private static final long POLL = Duration.ofMillis(20).toNanos();

  private final Set<Claim> claims;
  private final Timer timer;
  private volatile boolean begun;

  Drain(Set<Claim> claims, Timer timer) {
    this.claims = claims;
    this.timer = timer;
  }

  /** Fails the waiters, and returns a future for the end of the last open hold. */
  CompletableFuture<Void> begin() {
    begun = true;
    acquisitions().filter(acquisition -> !admits(acquisition)).forEach(Acquisition::cancel);
    CompletableFuture<Void> drained = new CompletableFuture<>();
    watch(drained);
    return drained;
  }

  /** A thread that has a hold may need further locks to finish its work. */
  boolean admits(Acquisition wanted) {
    Thread caller = wanted.caller();
    return !begun
        || (caller != null
            && acquisitions()
                .anyMatch(other -> caller.equals(other.caller()) && other.isHolding()));
  }

  private void watch(CompletableFuture<Void> drained) {
    if (acquisitions().anyMatch(Acquisition::isHolding)) {
      timer.after(POLL, () -> watch(drained));
    } else {
      drained.complete(null);
    }
  }

  private Stream<Acquisition> acquisitions() {
    return claims.stream().map(Claim::acquisition);
  }
}
