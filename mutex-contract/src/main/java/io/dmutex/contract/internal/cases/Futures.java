package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Waiting.MAX_WAIT;
import static io.dmutex.contract.internal.run.Waiting.get;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexLostException;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** The rules of {@link Mutex#acquireAsync} and {@link Mutex#callAsync}. */
final class Futures {
  private Futures() {}

  @Case
  static void anyCompletionByTheCallerWithdrawsTheAttempt(CaseContext ctx) throws Exception {
    Hold holder = ctx.hold(ctx.a());
    CompletableFuture<Hold> timed = ctx.queue(ctx.b(), 1);
    CompletableFuture<Hold> failed = ctx.queue(ctx.b(), 2);
    CompletableFuture<Hold> completed = ctx.queue(ctx.c(), 3);
    failed.completeExceptionally(new IOException("no longer needed"));
    completed.complete(holder);
    assertThatThrownBy(timed.orTimeout(1, MILLISECONDS)::join)
        .hasCauseInstanceOf(TimeoutException.class);
    ctx.awaitWaiters(ctx.name(), 0);
    holder.close();
    ctx.assertSoonFree(ctx.name());
  }

  @Case
  static void theLockIsKeptUntilTheBodysStageCompletes(CaseContext ctx) throws Exception {
    CompletableFuture<Hold> begun = new CompletableFuture<>();
    CompletableFuture<String> work = new CompletableFuture<>();
    CompletableFuture<String> result =
        ctx.a()
            .mutex(ctx.name())
            .callAsync(
                MAX_WAIT,
                hold -> {
                  begun.complete(hold);
                  return work;
                });
    get(begun);
    ctx.assertBusy(ctx.name());
    assertThat(result).isNotDone();
    work.complete("printed");
    assertThat(get(result)).isEqualTo("printed");
    ctx.assertFree(ctx.name());
  }

  @Case
  static void cancellingTakesNoLockFromABodyThatHasBegun(CaseContext ctx) throws Exception {
    CompletableFuture<Hold> begun = new CompletableFuture<>();
    CompletableFuture<String> work = new CompletableFuture<>();
    CompletableFuture<String> result =
        ctx.a()
            .mutex(ctx.name())
            .callAsync(
                MAX_WAIT,
                hold -> {
                  begun.complete(hold);
                  return work;
                });
    Hold hold = get(begun);
    result.cancel(true);
    ctx.assertBusy(ctx.name());
    hold.ensureValid();
    work.complete("printed");
    ctx.assertSoonFree(ctx.name());
  }

  @Case
  static void cancellingACallThatStillWaitsWithdrawsIt(CaseContext ctx) throws Exception {
    Hold holder = ctx.hold(ctx.a());
    AtomicBoolean ran = new AtomicBoolean();
    CompletableFuture<Boolean> result =
        ctx.b().mutex(ctx.name()).callAsync(MAX_WAIT, hold -> completedFuture(ran.getAndSet(true)));
    ctx.awaitWaiters(ctx.name(), 1);
    result.cancel(false);
    ctx.awaitWaiters(ctx.name(), 0);
    holder.close();
    ctx.assertSoonFree(ctx.name());
    assertThat(ran).isFalse();
  }

  @Case
  static void aBodyThatFailsInEitherWayReleasesTheLock(CaseContext ctx) {
    Mutex mutex = ctx.a().mutex(ctx.name());
    RuntimeException jam = new IllegalStateException("paper jam");
    assertThatThrownBy(
            () ->
                get(
                    mutex.callAsync(
                        MAX_WAIT,
                        hold -> {
                          throw jam;
                        })))
        .isSameAs(jam);
    ctx.assertFree(ctx.name());
    assertThatThrownBy(
            () -> get(mutex.callAsync(MAX_WAIT, hold -> CompletableFuture.failedFuture(jam))))
        .isSameAs(jam);
    ctx.assertFree(ctx.name());
  }

  @Case
  static void aLossDuringTheStageFailsTheResult(CaseContext ctx) {
    CompletableFuture<Boolean> result =
        ctx.a()
            .mutex(ctx.name())
            .callAsync(
                MAX_WAIT,
                hold -> Task.run(() -> LossCounter.breakAndAwait(ctx, ctx.name(), hold)).result());
    assertThatThrownBy(() -> get(result)).isInstanceOf(MutexLostException.class);
  }
}
