package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Setup.FAULTS;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The promises hold when many threads of a client want one lock, and it may pass between them. */
final class HotLocks {
  private HotLocks() {}

  @Case
  static void manyThreadsOfEachClientTakeTurnsAndLeaveTheLockFree(CaseContext ctx)
      throws Exception {
    GrantChecker grants = new GrantChecker();
    Set<String> ids = ConcurrentHashMap.newKeySet();
    List<Task<?>> threads = new ArrayList<>();
    for (int i = 0; i < 18; i++) {
      MutexClient client = ctx.client(i);
      threads.add(
          Task.run(
              () -> {
                for (int round = 0; round < 4; round++) {
                  try (Hold hold = ctx.hold(client)) {
                    ids.add(grants.check(hold).id());
                  }
                }
              }));
    }
    for (Task<?> thread : threads) {
      thread.get();
    }
    assertThat(ids).hasSize(18 * 4);
    ctx.assertFree(ctx.name());
  }

  @Case
  static void aHoldThatFollowsItsClientsOwnLastsAndIsFoundAndBroken(CaseContext ctx)
      throws Exception {
    Hold first = ctx.hold(ctx.a());
    CompletableFuture<Hold> next = ctx.queue(ctx.a(), 1);
    first.close();
    Hold hold = get(next);
    LossCounter losses = new LossCounter(hold);

    ctx.sleep(1.2);
    hold.ensureValid();
    MutexInfo info = ctx.b().admin().inspect(ctx.name()).orElseThrow();
    assertThat(info.holdId()).isEqualTo(hold.id()).isNotEqualTo(first.id());
    assertThat(info.token()).isEqualTo(hold.fencingToken()).isGreaterThan(first.fencingToken());
    assertThat(info.waiters()).isZero();
    ctx.assertBusy(ctx.name()); // Only now, since it may count as a waiter until it is withdrawn.

    assertThat(ctx.b().admin().breakHold(ctx.name(), hold.id())).isTrue();
    until("the holder is told", () -> losses.count() == 1);
    ctx.assertSoonFree(ctx.name());
  }

  /** The release never arrives, so the backend knows only the first of the two holds. */
  @Case(FAULTS)
  static void aHoldThatFollowsWhileItsClientIsCutOffEndsBeforeTheNext(CaseContext ctx)
      throws Exception {
    GrantChecker grants = new GrantChecker();
    Hold first = grants.check(ctx.hold(ctx.a()));
    CompletableFuture<Hold> own = ctx.queue(ctx.a(), 1).thenApply(grants::check);
    CompletableFuture<Hold> other = ctx.queue(ctx.b(), 2).thenApply(grants::check);

    ctx.faults().cut();
    GrantChecker.release(first);

    assertThat(get(other).fencingToken()).isGreaterThan(first.fencingToken());
    assertThat(own.isDone() && !own.isCompletedExceptionally() && own.join().isValid()).isFalse();
  }
}
