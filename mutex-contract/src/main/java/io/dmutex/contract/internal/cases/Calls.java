package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Waiting.MAX_WAIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Mutex;
import io.dmutex.MutexLostException;
import io.dmutex.MutexTimeoutException;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import java.io.IOException;
import java.time.Duration;

/** The rules of {@link Mutex#call}. */
final class Calls {
  private Calls() {}

  @Case
  static void theBodyRunsUnderTheLockAndItsResultIsReturned(CaseContext ctx) throws Exception {
    boolean free = ctx.a().mutex(ctx.name()).call(MAX_WAIT, hold -> ctx.isFree(ctx.name()));
    assertThat(free).isFalse();
    ctx.assertFree(ctx.name());
  }

  @Case
  static void theBodysExceptionIsThrownAndTheLockReleased(CaseContext ctx) {
    IOException jam = new IOException("paper jam");
    assertThatThrownBy(
            () ->
                ctx.a()
                    .mutex(ctx.name())
                    .call(
                        MAX_WAIT,
                        hold -> {
                          throw jam;
                        }))
        .isSameAs(jam)
        .hasNoSuppressedExceptions();
    ctx.assertFree(ctx.name());
  }

  @Case
  static void theBodyDoesNotRunWithoutTheLock(CaseContext ctx) throws Exception {
    ctx.hold(ctx.b());
    assertThatThrownBy(
            () ->
                ctx.a()
                    .mutex(ctx.name())
                    .call(
                        Duration.ZERO,
                        hold -> {
                          throw new AssertionError("The body ran");
                        }))
        .isInstanceOf(MutexTimeoutException.class);
  }

  @Case
  static void aLossDuringTheBodyIsThrown(CaseContext ctx) {
    assertThatThrownBy(
            () ->
                ctx.a()
                    .mutex(ctx.name())
                    .call(
                        MAX_WAIT,
                        hold -> {
                          LossCounter.breakAndAwait(ctx, ctx.name(), hold);
                          return "done";
                        }))
        .isInstanceOf(MutexLostException.class);
  }

  @Case
  static void aLossIsAddedToTheBodysOwnException(CaseContext ctx) {
    IOException jam = new IOException("paper jam");
    assertThatThrownBy(
            () ->
                ctx.a()
                    .mutex(ctx.name())
                    .call(
                        MAX_WAIT,
                        hold -> {
                          LossCounter.breakAndAwait(ctx, ctx.name(), hold);
                          throw jam;
                        }))
        .isSameAs(jam);
    assertThat(jam.getSuppressed()).singleElement().isInstanceOf(MutexLostException.class);
  }
}
