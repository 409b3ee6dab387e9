package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Setup.RESTART;
import static io.dmutex.contract.internal.run.Setup.RESTART_EMPTY;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.onceAvailable;
import static io.dmutex.contract.internal.run.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexInfo;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Promises 1 to 3 and 7 when every server is killed and started again. */
final class Restarts {
  private Restarts() {}

  @Case(RESTART)
  static void tokensRiseAcrossARestart(CaseContext ctx) throws Exception {
    assertTokensRise(ctx);
  }

  @Case(RESTART)
  static void aRestartGivesNoSecondHolder(CaseContext ctx) throws Exception {
    assertNoSecondHolder(ctx);
  }

  @Case(RESTART_EMPTY)
  static void tokensRiseAcrossARestartWithoutData(CaseContext ctx) throws Exception {
    assertTokensRise(ctx);
  }

  @Case(RESTART_EMPTY)
  static void aRestartWithoutDataGivesNoSecondHolder(CaseContext ctx) throws Exception {
    assertNoSecondHolder(ctx);
  }

  @Case(RESTART_EMPTY)
  static void aHolderLearnsThatARestartTookItsLock(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a());
    LossCounter losses = new LossCounter(hold);
    ctx.restartServers();
    CompletableFuture<Hold> next = ctx.ask(ctx.b().mutex(ctx.name()));
    // The backend may rebuild the hold from what its client reports; then nobody else may get it.
    until(
        "the hold is lost or restored",
        onceAvailable(() -> losses.count() > 0 || next.isDone() || isRestored(ctx, hold)));
    if (next.isDone()) {
      assertThat(hold.isValid()).as("the hold is valid beside the next").isFalse();
      losses.await();
    }
    get(GrantChecker.release(hold));
    assertThat(get(next).fencingToken()).isGreaterThan(hold.fencingToken());
  }

  private static boolean isRestored(CaseContext ctx, Hold hold) {
    return ctx.c()
        .admin()
        .inspect(ctx.name())
        .map(MutexInfo::holdId)
        .equals(Optional.of(hold.id()));
  }

  private static void assertTokensRise(CaseContext ctx) throws Exception {
    Fencing.nextToken(ctx, ctx.b());
    long before = Fencing.nextToken(ctx, ctx.a());
    ctx.restartServers();
    assertThat(Fencing.nextToken(ctx, ctx.b())).isGreaterThan(before);
  }

  private static void assertNoSecondHolder(CaseContext ctx) throws Exception {
    GrantChecker grants = new GrantChecker();
    Hold holder = grants.check(ctx.hold(ctx.a()));
    CompletableFuture<?> waiter = grants.checkAndRelease(ctx.queue(ctx.b(), 1));
    ctx.restartServers();
    CompletableFuture<?> newcomer = grants.checkAndRelease(ctx.ask(ctx.c().mutex(ctx.name())));
    ctx.hold(ctx.c().mutex(ctx.name("later"))).close();
    ctx.sleep(0.1);
    get(GrantChecker.release(holder));
    get(waiter);
    get(newcomer);
  }
}
