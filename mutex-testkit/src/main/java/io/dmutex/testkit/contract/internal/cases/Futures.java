package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Waiting.PATIENCE;
import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexLostException;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import io.dmutex.testkit.contract.internal.run.Task;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** The rules of {@link Mutex#acquireAsync} and {@link Mutex#callAsync}. */
final class Futures {
  private Futures() {}

  @Case
  static void anyCompletionByTheCallerWithdrawsTheAttempt(Scene s) throws Exception {
    Hold holder = s.hold(s.a());
    CompletableFuture<Hold> timed = s.queue(s.b(), 1);
    CompletableFuture<Hold> failed = s.queue(s.b(), 2);
    CompletableFuture<Hold> completed = s.queue(s.c(), 3);
    failed.completeExceptionally(new IOException("no longer needed"));
    completed.complete(holder);
    assertThatThrownBy(timed.orTimeout(1, MILLISECONDS)::join)
        .hasCauseInstanceOf(TimeoutException.class);
    s.awaitWaiters(s.name(), 0);
    holder.close();
    s.assertSoonFree(s.name());
  }

  @Case
  static void theLockIsKeptUntilTheBodysStageCompletes(Scene s) throws Exception {
    CompletableFuture<Hold> begun = new CompletableFuture<>();
    CompletableFuture<String> work = new CompletableFuture<>();
    CompletableFuture<String> result =
        s.a()
            .mutex(s.name())
            .callAsync(
                PATIENCE,
                hold -> {
                  begun.complete(hold);
                  return work;
                });
    get(begun);
    s.assertBusy(s.name());
    assertThat(result).isNotDone();
    work.complete("printed");
    assertThat(get(result)).isEqualTo("printed");
    s.assertFree(s.name());
  }

  @Case
  static void cancellingTakesNoLockFromABodyThatHasBegun(Scene s) throws Exception {
    CompletableFuture<Hold> begun = new CompletableFuture<>();
    CompletableFuture<String> work = new CompletableFuture<>();
    CompletableFuture<String> result =
        s.a()
            .mutex(s.name())
            .callAsync(
                PATIENCE,
                hold -> {
                  begun.complete(hold);
                  return work;
                });
    Hold hold = get(begun);
    result.cancel(true);
    s.assertBusy(s.name());
    hold.ensureValid();
    work.complete("printed");
    s.assertSoonFree(s.name());
  }

  @Case
  static void cancellingACallThatStillWaitsWithdrawsIt(Scene s) throws Exception {
    Hold holder = s.hold(s.a());
    AtomicBoolean ran = new AtomicBoolean();
    CompletableFuture<Boolean> result =
        s.b().mutex(s.name()).callAsync(PATIENCE, hold -> completedFuture(ran.getAndSet(true)));
    s.awaitWaiters(s.name(), 1);
    result.cancel(false);
    s.awaitWaiters(s.name(), 0);
    holder.close();
    s.assertSoonFree(s.name());
    assertThat(ran).isFalse();
  }

  @Case
  static void aBodyThatFailsInEitherWayReleasesTheLock(Scene s) {
    Mutex mutex = s.a().mutex(s.name());
    RuntimeException jam = new IllegalStateException("paper jam");
    assertThatThrownBy(
            () ->
                get(
                    mutex.callAsync(
                        PATIENCE,
                        hold -> {
                          throw jam;
                        })))
        .isSameAs(jam);
    s.assertFree(s.name());
    assertThatThrownBy(
            () -> get(mutex.callAsync(PATIENCE, hold -> CompletableFuture.failedFuture(jam))))
        .isSameAs(jam);
    s.assertFree(s.name());
  }

  @Case
  static void aLossDuringTheStageFailsTheResult(Scene s) {
    CompletableFuture<Boolean> result =
        s.a()
            .mutex(s.name())
            .callAsync(
                PATIENCE, hold -> Task.run(() -> Losses.inflict(s, s.name(), hold)).result());
    assertThatThrownBy(() -> get(result)).isInstanceOf(MutexLostException.class);
  }
}
