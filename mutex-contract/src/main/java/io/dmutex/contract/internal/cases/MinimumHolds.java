package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.Exemption.REDLOCK;
import static io.dmutex.contract.internal.run.Setup.FAULTS;
import static io.dmutex.contract.internal.run.Setup.OWN_CLIENT;
import static io.dmutex.contract.internal.run.Waiting.SHORT_WAIT;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.since;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexInfo;
import io.dmutex.MutexOptions;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.RemoteClient;
import io.dmutex.contract.internal.run.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A minimum hold is kept by the backend, whatever becomes of its client. */
final class MinimumHolds {
  private static final MutexOptions AN_HOUR =
      MutexOptions.defaults().withMinHold(Duration.ofHours(1));

  private MinimumHolds() {}

  @Case
  static void itKeepsTheLockAfterCloseHasReturnedAndThenEnds(CaseContext ctx) throws Exception {
    Duration least = ctx.leases(1.3);
    long start = System.nanoTime();
    Hold hold = ctx.hold(ctx.a().mutex(ctx.name(), MutexOptions.defaults().withMinHold(least)));
    hold.close();
    assertThat(hold.isValid()).isFalse();
    assertThat(ctx.hold(ctx.b()).fencingToken()).isGreaterThan(hold.fencingToken());
    assertThat(since(start)).isBetween(least, least.plus(ctx.aboutOneLease()));
  }

  @Case
  static void aHoldThatOutlastsItsMinimumIsReleasedAtOnce(CaseContext ctx) throws Exception {
    MutexOptions brief = MutexOptions.defaults().withMinHold(ctx.leases(0.05));
    Hold hold = ctx.hold(ctx.a().mutex(ctx.name(), brief));
    ctx.sleep(0.2);
    ctx.assertBusy(ctx.name());
    hold.close();
    ctx.assertSoonFree(ctx.name());
  }

  @Case(OWN_CLIENT)
  static void itOutlivesItsClientAndAdminShowsAndEndsIt(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a().mutex(ctx.name(), AN_HOUR.withLabel("nightly")));
    hold.close();
    Task.run(ctx.a()::close).get();
    ctx.sleep(1.2);
    ctx.assertBusy(ctx.name());
    MutexInfo shown = ctx.b().admin().inspect(ctx.name()).orElseThrow();
    assertThat(shown.label()).isEqualTo("nightly");
    assertThat(shown.token()).isEqualTo(hold.fencingToken());
    assertThat(Duration.between(shown.since(), shown.minHoldUntil().orElseThrow()))
        .isBetween(Duration.ofMinutes(59), Duration.ofMinutes(61));
    assertThat(ctx.b().admin().list(ctx.name(), 5))
        .extracting(MutexInfo::holdId)
        .containsExactly(hold.id());
    CompletableFuture<Hold> next = ctx.queue(ctx.c(), 1);
    assertThat(ctx.b().admin().breakHold(ctx.name(), hold.id())).isTrue();
    assertThat(get(next).fencingToken()).isGreaterThan(hold.fencingToken());
  }

  @Case(FAULTS)
  static void itOutlivesAKilledProcess(CaseContext ctx) throws Exception {
    RemoteClient doomed = ctx.moveToOtherJvm();
    doomed.holdForAtLeastAnHour(ctx.name());
    doomed.jvm().kill();
    CompletableFuture<Hold> next = ctx.ask(ctx.c().mutex(ctx.name()));
    ctx.sleep(2.2);
    assertThat(next).isNotDone();
    assertThat(ctx.b().admin().breakHold(ctx.name(), ctx.holdIds().get(0))).isTrue();
    get(next).close();
  }

  @Case
  static void aWaiterThatIsHandedTheLockHasItsMinimumToo(CaseContext ctx) throws Exception {
    Hold first = ctx.hold(ctx.b());
    CompletableFuture<Hold> next = ctx.queue(ctx.a().mutex(ctx.name(), AN_HOUR), 1);
    first.close();
    get(next).close();
    ctx.sleep(1.2);
    assertKeptUntilBroken(ctx, get(next));
  }

  @Case
  static void breakingAnOpenHoldEndsItsMinimum(CaseContext ctx) throws Exception {
    LossCounter.breakAndAwait(ctx, ctx.name(), ctx.hold(ctx.a().mutex(ctx.name(), AN_HOUR)));
    ctx.hold(ctx.b());
  }

  @Case
  static void aCallThatEndsWithoutAHoldLeavesNoMinimum(CaseContext ctx) throws Exception {
    Hold blocker = ctx.hold(ctx.b().mutex(ctx.name(2)));
    Mutex both = ctx.a().allOf(List.of(ctx.name(1), ctx.name(2)), AN_HOUR);
    assertThat(both.tryAcquire(SHORT_WAIT)).isEmpty();
    blocker.close();
    ctx.assertSoonFree(ctx.name(1));
    ctx.assertSoonFree(ctx.name(2));
  }

  @Case
  static void aReadersMinimumKeepsOutWritersOnly(CaseContext ctx) throws Exception {
    Hold reader = ctx.hold(ctx.a().mutex(ctx.name(), AN_HOUR).shared());
    reader.close();
    ctx.hold(ctx.b().mutex(ctx.name()).shared()).close();
    // The minimum outlasts a lease, and the hold reaches every Redlock server before the break.
    ctx.sleep(1.2);
    assertKeptUntilBroken(ctx, reader);
  }

  @Case(unless = REDLOCK)
  static void aPermitsMinimumKeepsThatPermit(CaseContext ctx) throws Exception {
    Hold kept = ctx.hold(ctx.a().semaphore(ctx.name(), 2, AN_HOUR));
    kept.close();
    Hold second = ctx.hold(ctx.b().semaphore(ctx.name(), 2));
    assertThat(ctx.c().semaphore(ctx.name(), 2).tryAcquire()).isEmpty();
    second.close();
    assertKeptUntilBroken(ctx, kept);
  }

  private static void assertKeptUntilBroken(CaseContext ctx, Hold released) throws Exception {
    ctx.assertBusy(ctx.name());
    assertThat(ctx.b().admin().breakHold(ctx.name(), released.id())).isTrue();
    ctx.assertSoonFree(ctx.name());
  }
}
