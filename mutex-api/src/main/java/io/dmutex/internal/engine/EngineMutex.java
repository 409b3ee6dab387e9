package io.dmutex.internal.engine;

import io.dmutex.HeldFunction;
import io.dmutex.Hold;
import io.dmutex.LeaderWork;
import io.dmutex.Leadership;
import io.dmutex.Mutex;
import io.dmutex.MutexTimeoutException;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.concurrent.Waits;
import io.dmutex.internal.text.Durations;
import io.dmutex.spi.Limits;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ways to wait for an {@link Acquisition}. */
record EngineMutex(Engine engine, LockSpec lock) implements ReentrantMutex {
  static final Duration FOR_EVER = Duration.ofNanos(Waits.FOR_EVER);

  @Override
  public Hold acquire() throws InterruptedException {
    return acquire(FOR_EVER);
  }

  @Override
  public Hold acquire(Duration maxWait) throws InterruptedException {
    engine.owners.refuseWaitForItself(lock);
    return waitFor(maxWait).handOut();
  }

  @Override
  public Optional<Hold> tryAcquire() {
    engine.owners.refuseWaitForItself(lock);
    return Optional.ofNullable(tryOnce()).map(EngineHold::handOut);
  }

  @Override
  public Optional<Hold> tryAcquire(Duration maxWait) throws InterruptedException {
    engine.owners.refuseWaitForItself(lock);
    return Optional.ofNullable(tryFor(maxWait)).map(EngineHold::handOut);
  }

  @Override
  public ThreadHold enter(Duration maxWait) throws InterruptedException {
    checkBeforeWaiting(maxWait);
    return Objects.requireNonNull(engine.owners.enter(lock, mutex -> mutex.waitFor(maxWait)));
  }

  @Override
  public Optional<ThreadHold> tryEnter(Duration maxWait) throws InterruptedException {
    checkBeforeWaiting(maxWait);
    return Optional.ofNullable(engine.owners.enter(lock, mutex -> mutex.tryFor(maxWait)));
  }

  @Override
  public CompletableFuture<Hold> acquireAsync(Duration maxWait) {
    engine.owners.refuseWaitForItself(lock);
    return queueAsync(maxWait, new CallSteps(engine.threads.callbacks()), EngineHold::handOut);
  }

  @Override
  public CompletableFuture<Hold> queueAsync(Duration maxWait) {
    return queueAsync(maxWait, new CallSteps(engine.threads.callbacks()), hold -> hold);
  }

  private CompletableFuture<Hold> queueAsync(
      Duration maxWait, CallSteps steps, Function<EngineHold, Hold> forCaller) {
    Acquisition acquisition;
    try {
      acquisition = Acquisition.start(engine, lock, !maxWait.isZero(), limit(maxWait), null);
    } catch (MutexUnavailableException noRoom) {
      return CompletableFuture.failedFuture(noRoom);
    }
    acquisition.expireAfter(acquisition.nanosLeft());
    CompletableFuture<Hold> result = steps.newFuture();
    result.whenComplete((hold, failure) -> acquisition.cancel());
    acquisition
        .outcome()
        .thenAccept(
            outcome ->
                engine
                    .timer
                    .atMost(Engine.CLEAN_UP_GRACE, outcome.cleanedUp())
                    .thenCompose(cleanedUp -> engine.blockers.describe(outcome))
                    .thenAcceptAsync(
                        blocker -> deliver(outcome, maxWait, blocker, forCaller, result), steps));
    return result;
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T call(
      Duration maxWait, HeldFunction<T, X> body) throws X, InterruptedException {
    Objects.requireNonNull(body, "body");
    try (Hold hold = enter(maxWait)) {
      return body.apply(hold);
    }
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Duration maxWait, Function<? super Hold, ? extends CompletionStage<T>> body) {
    Objects.requireNonNull(body, "body");
    CallSteps steps = new CallSteps(engine.threads.callbacks());
    return AsyncCall.run(queueAsync(maxWait, steps, hold -> hold), steps, body);
  }

  @Override
  public Lock asLock() {
    return new ThreadLock(engine, lock);
  }

  @Override
  public Mutex shared() {
    return inForm(Limits.SHARED);
  }

  @Override
  public ReadWriteLock asReadWriteLock() {
    return new ThreadReadWriteLock(shared().asLock(), inForm(Limits.EXCLUSIVE).asLock());
  }

  @Override
  public Leadership lead(LeaderWork work) {
    Objects.requireNonNull(work, "work");
    if (lock.limit() == Limits.SHARED) {
      throw new UnsupportedOperationException("Every candidate would lead at once on " + lock);
    }
    return engine.candidates.start(lock, work);
  }

  @Override
  public boolean isHeldByCurrentThread() {
    return currentHold().filter(Hold::isValid).isPresent();
  }

  @Override
  public Optional<Hold> currentHold() {
    return engine.owners.current(lock);
  }

  @Override
  public String toString() {
    return lock + " on " + engine.backend.describe();
  }

  static void throwIfInterrupted(LockSpec lock) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException("Interrupted before waiting for " + lock);
    }
  }

  EngineHold waitFor(Duration maxWait) throws InterruptedException {
    return holdOrThrow(await(maxWait), maxWait);
  }

  @Nullable EngineHold tryFor(Duration maxWait) throws InterruptedException {
    return holdUnlessBusy(await(maxWait), maxWait);
  }

  @Nullable EngineHold tryOnce() {
    return holdUnlessBusy(awaitUninterruptibly(Duration.ZERO), Duration.ZERO);
  }

  /** Waits as long as it takes, keeping its place in the queue through interrupts. */
  EngineHold waitUninterruptibly() {
    return holdOrThrow(awaitUninterruptibly(FOR_EVER), FOR_EVER);
  }

  private EngineMutex inForm(int limit) {
    if (Limits.isPermit(lock.limit())) {
      throw new UnsupportedOperationException("A semaphore has no shared form: " + lock);
    }
    return new EngineMutex(engine, lock.withLimit(limit));
  }

  /** A re-entry waits for nothing, but must refuse the same calls as a first entry. */
  private void checkBeforeWaiting(Duration maxWait) throws InterruptedException {
    limit(maxWait);
    throwIfInterrupted(lock);
  }

  private Outcome await(Duration maxWait) throws InterruptedException {
    throwIfInterrupted(lock);
    Acquisition acquisition = start(maxWait);
    try {
      boolean decided = Waits.await(acquisition.outcome(), acquisition.nanosLeft());
      while (!decided) {
        long more = acquisition.expire();
        decided = more == 0 || Waits.await(acquisition.outcome(), more);
      }
    } catch (InterruptedException e) {
      acquisition.cancel();
      EngineHold raced = conclude(acquisition).hold();
      if (raced != null) {
        Waits.awaitUninterruptibly(raced.discard(), Engine.CLEAN_UP_GRACE);
      }
      throw e;
    } catch (VirtualMachineError e) {
      throw acquisition.orphan(e);
    }
    return conclude(acquisition);
  }

  private Outcome awaitUninterruptibly(Duration maxWait) {
    Acquisition acquisition = start(maxWait);
    try {
      if (!Waits.awaitUninterruptibly(acquisition.outcome(), acquisition.nanosLeft())) {
        acquisition.expire(); // It had the whole time-out, or no limit, and so does not run on.
      }
    } catch (VirtualMachineError e) {
      throw acquisition.orphan(e);
    }
    return conclude(acquisition);
  }

  private Acquisition start(Duration maxWait) {
    return Acquisition.start(
        engine, lock, !maxWait.isZero(), limit(maxWait), Thread.currentThread());
  }

  private static Outcome conclude(Acquisition acquisition) {
    // Another thread may have decided first, and is about to say how.
    Waits.awaitUninterruptibly(acquisition.outcome(), Waits.FOR_EVER);
    Outcome outcome = acquisition.outcome().join();
    Waits.awaitUninterruptibly(outcome.cleanedUp(), Engine.CLEAN_UP_GRACE);
    return outcome;
  }

  private void deliver(
      Outcome outcome,
      Duration maxWait,
      String blocker,
      Function<EngineHold, Hold> forCaller,
      CompletableFuture<Hold> result) {
    EngineHold hold = outcome.hold();
    if (hold == null) {
      result.completeExceptionally(failure(outcome, maxWait, blocker));
    } else if (!result.complete(forCaller.apply(hold))) {
      hold.discard();
    }
  }

  private @Nullable EngineHold holdUnlessBusy(Outcome outcome, Duration maxWait) {
    return outcome.isBusy() ? null : holdOrThrow(outcome, maxWait);
  }

  private EngineHold holdOrThrow(Outcome outcome, Duration maxWait) {
    EngineHold hold = outcome.hold();
    if (hold == null) {
      CompletableFuture<String> blocker = engine.blockers.describe(outcome);
      Waits.awaitUninterruptibly(blocker, Blockers.MAX_WAIT);
      throw failure(outcome, maxWait, blocker.getNow(""));
    }
    return hold;
  }

  private RuntimeException failure(Outcome outcome, Duration maxWait, String blocker) {
    String waited = Durations.format(Duration.ofNanos(limit(maxWait)));
    // A call may have run on for its answer.
    long tenths = Duration.ofNanos(outcome.waited()).toMillis() / 100;
    Duration ranOn = Duration.ofMillis(tenths * 100);
    String unanswered =
        maxWait.isZero() || ranOn.compareTo(maxWait) <= 0 ? waited : Durations.format(ranOn);
    return switch (outcome.type()) {
      case BUSY -> new MutexTimeoutException("Someone else has " + lock + blocker);
      case TIMED_OUT ->
          new MutexTimeoutException(
              "Someone else still had " + lock + " after " + waited + blocker);
      case UNAVAILABLE ->
          engine.unavailable("acquire " + lock, "no answer within " + unanswered, outcome.cause());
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
