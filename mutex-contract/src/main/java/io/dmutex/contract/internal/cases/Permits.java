package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.Exemption.REDLOCK;
import static io.dmutex.contract.Exemption.TOKEN_RING;
import static io.dmutex.contract.internal.run.Setup.FAULTS;
import static io.dmutex.contract.internal.run.Waiting.MAX_WAIT;
import static io.dmutex.contract.internal.run.Waiting.SHORT_WAIT;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** Semaphores: nothing but the counts that callers state decides how many hold. */
final class Permits {
  private Permits() {}

  @Case(unless = REDLOCK)
  static void asManyHoldAsThereArePermitsAndAnyReleaseAdmitsTheNext(CaseContext ctx)
      throws Exception {
    List<Hold> holds = new ArrayList<>();
    for (int client = 0; client < 3; client++) {
      holds.add(permit(ctx, ctx.client(client), 3).tryAcquire().orElseThrow());
    }
    assertThat(permit(ctx, ctx.a(), 3).tryAcquire()).isEmpty();
    ctx.assertBusy(ctx.name());
    assertThat(ctx.b().admin().holders(ctx.name()))
        .hasSize(3)
        .allMatch(info -> info.permits().orElse(0) == 3 && !info.isShared());
    for (int leaving : List.of(1, 2, 0)) {
      CompletableFuture<Hold> next = ctx.queue(permit(ctx, ctx.client(leaving + 1), 3), 1);
      assertThat(next).isNotDone();
      holds.get(leaving).close();
      holds.get(leaving).close();
      holds.add(get(next));
      assertThat(permit(ctx, ctx.c(), 3).tryAcquire()).as("after a second release").isEmpty();
    }
    assertThat(holds).extracting(Hold::fencingToken).isSorted().doesNotHaveDuplicates();
    holds.forEach(Hold::close);
    ctx.assertSoonFree(ctx.name());
  }

  @Case(unless = {REDLOCK, TOKEN_RING})
  static void waitersForPermitsAreServedInOrder(CaseContext ctx) throws Exception {
    ctx.hold(permit(ctx, ctx.a(), 2));
    Hold second = ctx.hold(permit(ctx, ctx.b(), 2));
    List<CompletableFuture<Hold>> waiters = new ArrayList<>();
    for (int client : List.of(2, 1, 1, 0, 2, 0)) {
      waiters.add(ctx.queue(permit(ctx, ctx.client(client), 2), waiters.size() + 1));
    }
    Order.assertServedInOrder(second, waiters);
  }

  @Case(unless = REDLOCK)
  static void theSmallerCountHoldsWhileCallersDisagreeAndAnIdleNameHasNone(CaseContext ctx)
      throws Exception {
    Hold strict = ctx.hold(permit(ctx, ctx.a(), 2));
    ctx.hold(permit(ctx, ctx.b(), 4));
    assertThat(ctx.c().mutex(ctx.name()).shared().tryAcquire()).isEmpty();
    CompletableFuture<Hold> third = ctx.queue(permit(ctx, ctx.c(), 4), 1);
    CompletableFuture<Hold> fourth = ctx.queue(permit(ctx, ctx.b(), 4), 2);
    assertThat(third).isNotDone();
    strict.close();
    get(third);
    get(fourth);
    assertThat(permit(ctx, ctx.a(), 3).tryAcquire()).as("a fourth that allows three").isEmpty();
    ctx.hold(permit(ctx, ctx.a(), 4));
  }

  @Case(unless = REDLOCK)
  static void underContentionAllPermitsAreUsedAndNoMore(CaseContext ctx) throws Exception {
    AtomicInteger inside = new AtomicInteger();
    CountDownLatch full = new CountDownLatch(3);
    List<Task<?>> tasks = new ArrayList<>();
    for (int i = 0; i < 7; i++) {
      Mutex permit = permit(ctx, ctx.client(i), 3);
      tasks.add(
          Task.run(
              () -> {
                for (int turn = 0; turn < 6; turn++) {
                  try (Hold hold = ctx.hold(permit)) {
                    assertThat(inside.incrementAndGet()).as("with %s", hold).isLessThanOrEqualTo(3);
                    full.countDown();
                    full.await();
                    Thread.sleep(3);
                    inside.decrementAndGet();
                  }
                }
              }));
    }
    for (Task<?> task : tasks) {
      task.get();
    }
  }

  @Case(unless = REDLOCK)
  static void anInterruptOrATimeOutLeavesNoOrphanPermit(CaseContext ctx) throws Exception {
    Hold first = ctx.hold(permit(ctx, ctx.a(), 2));
    Hold second = ctx.hold(permit(ctx, ctx.b(), 2));
    Task<Hold> interrupted = Task.call(() -> permit(ctx, ctx.c(), 2).acquire());
    ctx.awaitWaiters(ctx.name(), 1);
    interrupted.thread().interrupt();
    assertThatThrownBy(interrupted::get).isInstanceOf(InterruptedException.class);
    assertThat(permit(ctx, ctx.c(), 2).tryAcquire(SHORT_WAIT)).isEmpty();
    first.close();
    second.close();
    ctx.assertSoonFree(ctx.name());
  }

  @Case(value = FAULTS, unless = REDLOCK)
  static void aPermitThatIsCutOffIsToldFirstAndReturnsWithinALease(CaseContext ctx)
      throws Exception {
    Hold living = ctx.hold(permit(ctx, ctx.b(), 2));
    Hold cutOff = ctx.hold(permit(ctx, ctx.a(), 2));
    LossCounter losses = new LossCounter(cutOff);
    CompletableFuture<Integer> toldAtNextGrant =
        ctx.queue(permit(ctx, ctx.c(), 2), 1).thenApply(hold -> losses.count());
    ctx.faults().cut();
    within(ctx.aboutOneLease(), "the permit returns", toldAtNextGrant::isDone);
    assertThat(get(toldAtNextGrant)).isOne();
    assertThatThrownBy(cutOff::close).isInstanceOf(MutexLostException.class);
    Optional<Hold> third = permit(ctx, ctx.c(), 2).tryAcquire();
    living.close(); // First, so that its loss is not reported as one holder too many.
    assertThat(third).isEmpty();
  }

  @Case(unless = REDLOCK)
  static void aThreadReentersItsPermitAndTakesNoSecond(CaseContext ctx) throws Exception {
    Mutex permit = permit(ctx, ctx.a(), 2);
    permit.call(
        MAX_WAIT,
        outer -> {
          List<String> holders = permit.call(MAX_WAIT, inner -> ctx.holdIds());
          assertThat(holders).containsExactly(outer.id());
          assertThatThrownBy(ctx.a().mutex(ctx.name()).asLock()::lock)
              .isInstanceOf(IllegalStateException.class);
          assertThatThrownBy(permit::shared).isInstanceOf(UnsupportedOperationException.class);
          return outer;
        });
  }

  @Case
  static void aCountThatCannotBeKeptIsRefused(CaseContext ctx) throws Exception {
    for (int count : List.of(0, -1, 10_001, Integer.MAX_VALUE)) {
      assertThatThrownBy(() -> permit(ctx, ctx.a(), count))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("from 1 to 10000");
    }
    if (ctx.has(REDLOCK)) {
      assertThatThrownBy(() -> permit(ctx, ctx.a(), 2))
          .isInstanceOf(UnsupportedOperationException.class)
          .hasMessageContaining("Redlock");
    } else {
      ctx.hold(permit(ctx, ctx.a(), 10_000)).close();
    }
    ctx.hold(permit(ctx, ctx.a(), 1));
    assertThat(ctx.b().mutex(ctx.name()).shared().tryAcquire()).isEmpty();
  }

  private static Mutex permit(CaseContext ctx, MutexClient client, int permits) {
    return client.semaphore(ctx.name(), permits);
  }
}
