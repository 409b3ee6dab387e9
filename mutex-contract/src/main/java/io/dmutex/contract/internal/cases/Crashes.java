package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Setup.FAULTS;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.until;
import static io.dmutex.contract.internal.run.Waiting.within;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexInfo;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.RemoteClient;
import java.util.concurrent.CompletableFuture;

/** Promises 1 to 4 when a client's own JVM is killed or frozen. */
final class Crashes {
  private Crashes() {}

  private static final int DEAD_WAITERS = 30;

  @Case(FAULTS)
  static void aKilledHolderAndItsWaitersDelayTheLivingByAboutOneLease(CaseContext ctx)
      throws Exception {
    RemoteClient doomed = ctx.moveToOtherJvm();
    String crowded = ctx.name("crowded");
    long token = doomed.hold(ctx.name());
    assertThat(ctx.b().admin().inspect(ctx.name()).map(MutexInfo::pid))
        .contains(doomed.jvm().pid());
    Hold bystander = ctx.hold(ctx.b().mutex(ctx.name("bystander")));
    Hold ahead = ctx.hold(ctx.b().mutex(crowded));
    for (int i = 0; i < DEAD_WAITERS; i++) {
      doomed.queue(crowded);
    }
    ctx.awaitWaiters(crowded, DEAD_WAITERS);
    CompletableFuture<Hold> behindTheDead = ctx.ask(ctx.c().mutex(crowded));
    CompletableFuture<Hold> heir = ctx.queue(ctx.c(), 1);
    assertThat(heir).isNotDone();

    doomed.jvm().kill();
    CompletableFuture<Void> released = ahead.releaseAsync();
    within(
        ctx.aboutOneLease(),
        "the living are granted",
        () -> heir.isDone() && behindTheDead.isDone());
    get(released);
    assertThat(get(heir).fencingToken()).isGreaterThan(token);
    get(behindTheDead).close();
    bystander.close();
  }

  @Case(FAULTS)
  static void aFrozenHolderIsInvalidAsItWakesAndItsTokenIsStale(CaseContext ctx) throws Exception {
    RemoteClient frozen = ctx.moveToOtherJvm();
    String wanted = ctx.name("wanted");
    long stale = frozen.hold(ctx.name());
    Hold ahead = ctx.hold(ctx.b().mutex(wanted));
    frozen.queue(wanted);
    ctx.awaitWaiters(wanted, 1);

    frozen.jvm().freeze();
    CompletableFuture<Void> released = ahead.releaseAsync();
    Hold successor = ctx.hold(ctx.b());
    Hold overtaker = ctx.hold(ctx.c().mutex(wanted));
    get(released);
    assertThat(successor.fencingToken()).isGreaterThan(stale);

    // The question is waiting when it wakes, ahead of any news from the backend.
    frozen.askIfValid();
    frozen.jvm().resume();
    assertThat(frozen.jvm().await("valid")).as("the frozen hold is valid").isEqualTo("false");
    until(
        "the frozen holder is told", () -> frozen.jvm().output().lines().anyMatch("lost"::equals));
    ctx.sleep(0.25);
    assertThat(frozen.jvm().output().lines())
        .as("what it says of the grant that it slept through")
        .noneMatch(line -> line.startsWith("granted"));
    overtaker.close();
    assertThat(Long.parseLong(frozen.jvm().await("granted")))
        .isGreaterThan(overtaker.fencingToken());
    ctx.assertBusy(ctx.name());
    successor.close();
  }
}
