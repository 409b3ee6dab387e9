package io.dmutex.internal.engine;

import io.dmutex.HeldFunction;
import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexTimeoutException;
import io.dmutex.spi.Durations;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ways to wait for an {@link Acquisition}. */
record EngineMutex(Engine engine, LockSpec lock) implements Mutex {
  static final Duration FOR_EVER = Duration.ofNanos(Waits.FOR_EVER);

  @Override
  public Hold acquire() throws InterruptedException {
    return acquire(FOR_EVER);
  }

  @Override
  public Hold acquire(Duration maxWait) throws InterruptedException {
    return holdOrThrow(await(maxWait), maxWait);
  }

  @Override
  public Optional<Hold> tryAcquire() {
    return holdUnlessBusy(awaitUninterruptibly(Duration.ZERO), Duration.ZERO);
  }

  @Override
  public Optional<Hold> tryAcquire(Duration maxWait) throws InterruptedException {
    return holdUnlessBusy(await(maxWait), maxWait);
  }

  @Override
  public CompletableFuture<Hold> acquireAsync(Duration maxWait) {
    Acquisition acquisition =
        Acquisition.start(engine, lock, !maxWait.isZero(), limit(maxWait), null);
    Future<?> expiry = engine.timer.after(acquisition.nanosLeft(), acquisition::expire);
    CompletableFuture<Hold> result = new CompletableFuture<>();
    result.whenComplete((hold, failure) -> acquisition.cancel());
    acquisition
        .outcome()
        .thenAccept(
            outcome -> {
              expiry.cancel(false);
              engine
                  .timer
                  .atMost(Waits.CLEAN_UP_GRACE, outcome.cleanedUp())
                  .thenRunAsync(() -> deliver(outcome, maxWait, result), engine.callbacks);
            });
    return result;
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T call(
      Duration maxWait, HeldFunction<T, X> body) throws X, InterruptedException {
    Objects.requireNonNull(body, "body");
    engine.owners.enterCall(lock);
    try (Hold hold = acquire(maxWait)) {
      return body.apply(hold);
    } finally {
      engine.owners.leaveCall(lock);
    }
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Duration maxWait, Function<? super Hold, ? extends CompletionStage<T>> body) {
    Objects.requireNonNull(body, "body");
    return AsyncCall.run(acquireAsync(maxWait), engine.callbacks, body);
  }

  @Override
  public Lock asLock() {
    return new ThreadLock(engine, lock);
  }

  @Override
  public String toString() {
    return lock + " on " + engine.backend.describe();
  }

  /** Waits as long as it takes, keeping its place in the queue through interrupts. */
  Hold acquireUninterruptibly() {
    return holdOrThrow(awaitUninterruptibly(FOR_EVER), FOR_EVER);
  }

  private Outcome await(Duration maxWait) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException("Interrupted before waiting for " + lock);
    }
    Acquisition acquisition = start(maxWait);
    try {
      Waits.await(acquisition.outcome(), acquisition.nanosLeft());
    } catch (InterruptedException e) {
      acquisition.cancel();
      EngineHold raced = conclude(acquisition).hold();
      if (raced != null) {
        Waits.awaitUninterruptibly(raced.discard(), Waits.CLEAN_UP_GRACE);
      }
      throw e;
    }
    return conclude(acquisition);
  }

  private Outcome awaitUninterruptibly(Duration maxWait) {
    Acquisition acquisition = start(maxWait);
    Waits.awaitUninterruptibly(acquisition.outcome(), acquisition.nanosLeft());
    return conclude(acquisition);
  }

  private Acquisition start(Duration maxWait) {
    return Acquisition.start(
        engine, lock, !maxWait.isZero(), limit(maxWait), Thread.currentThread());
  }

  private static Outcome conclude(Acquisition acquisition) {
    if (!acquisition.outcome().isDone()) {
      acquisition.expire();
      // Another thread may have decided first, and is about to say how.
      Waits.awaitUninterruptibly(acquisition.outcome(), Waits.FOR_EVER);
    }
    Outcome outcome = acquisition.outcome().join();
    Waits.awaitUninterruptibly(outcome.cleanedUp(), Waits.CLEAN_UP_GRACE);
    return outcome;
  }

  private void deliver(Outcome outcome, Duration maxWait, CompletableFuture<Hold> result) {
    EngineHold hold = outcome.hold();
    if (hold == null) {
      result.completeExceptionally(failure(outcome, maxWait));
    } else if (!result.complete(hold)) {
      hold.discard();
    }
  }

  private Optional<Hold> holdUnlessBusy(Outcome outcome, Duration maxWait) {
    return outcome.isBusy() ? Optional.empty() : Optional.of(holdOrThrow(outcome, maxWait));
  }

  private Hold holdOrThrow(Outcome outcome, Duration maxWait) {
    Hold hold = outcome.hold();
    if (hold == null) {
      throw failure(outcome, maxWait);
    }
    return hold;
  }

  private RuntimeException failure(Outcome outcome, Duration maxWait) {
    String waited = Durations.format(Duration.ofNanos(limit(maxWait)));
    return switch (outcome.type()) {
      case BUSY -> new MutexTimeoutException("Someone else has " + lock);
      case TIMED_OUT ->
          new MutexTimeoutException("Someone else still had " + lock + " after " + waited);
      case UNAVAILABLE ->
          engine.unavailable("acquire " + lock, "no answer within " + waited, outcome.cause());
      default -> new IllegalStateException("The lock client was closed while waiting for " + lock);
    };
  }

  private long limit(Duration maxWait) {
    if (maxWait.isNegative()) {
      throw new IllegalArgumentException("maxWait must not be negative: " + maxWait);
    }
    return maxWait.isZero() ? engine.timeoutNanos : Waits.nanos(maxWait);
  }
}
