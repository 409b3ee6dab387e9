package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.Exemption.REDLOCK;
import static io.dmutex.contract.Exemption.TOKEN_RING;
import static io.dmutex.contract.internal.run.Waiting.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Promise 4: waiters are served in the order they were counted, and none starves. */
final class Order {
  private Order() {}

  @Case(unless = {REDLOCK, TOKEN_RING})
  static void waitersAreServedInOrder(CaseContext ctx) throws Exception {
    Hold first = ctx.hold(ctx.a());
    List<CompletableFuture<Hold>> waiters = new ArrayList<>();
    for (int client : List.of(2, 1, 1, 0, 2, 0, 1, 2)) {
      waiters.add(ctx.queue(ctx.client(client), waiters.size() + 1));
    }
    assertServedInOrder(first, waiters);
  }

  @Case(unless = {REDLOCK, TOKEN_RING})
  static void aLongWaitKeepsItsPlace(CaseContext ctx) throws Exception {
    Hold first = ctx.hold(ctx.a());
    CompletableFuture<Hold> early = ctx.queue(ctx.c(), 1);
    ctx.sleep(0.7);
    CompletableFuture<Hold> late = ctx.queue(ctx.b(), 2);
    ctx.sleep(0.7);
    assertServedInOrder(first, List.of(early, late));
  }

  @Case(unless = {REDLOCK, TOKEN_RING})
  static void aWithdrawalLeavesTheOthersInOrder(CaseContext ctx) throws Exception {
    Hold first = ctx.hold(ctx.a());
    CompletableFuture<Hold> head = ctx.queue(ctx.b(), 1);
    CompletableFuture<Hold> second = ctx.queue(ctx.c(), 2);
    CompletableFuture<Hold> middle = ctx.queue(ctx.a(), 3);
    CompletableFuture<Hold> last = ctx.queue(ctx.b(), 4);
    head.cancel(false);
    middle.cancel(false);
    ctx.awaitWaiters(ctx.name(), 2);
    assertThat(second).isNotDone();
    assertServedInOrder(first, List.of(second, last));
  }

  @Case(unless = REDLOCK)
  static void aHolderCannotTakeItsLockBackAheadOfAWaiter(CaseContext ctx) throws Exception {
    Hold first = ctx.hold(ctx.a());
    CompletableFuture<Hold> waiter = ctx.queue(ctx.b(), 1);
    first.close();
    assertThat(ctx.a().mutex(ctx.name()).tryAcquire()).isEmpty();
    get(waiter).close();
  }

  @Case(unless = REDLOCK)
  static void aBusyClientDoesNotStarveAnother(CaseContext ctx) throws Exception {
    Hold first = ctx.hold(ctx.a());
    CompletableFuture<Hold> outsider = ctx.queue(ctx.b(), 1);
    AtomicInteger turns = new AtomicInteger();
    List<Task<?>> greedy = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      greedy.add(
          Task.run(
              () -> {
                while (!outsider.isDone()) {
                  ctx.hold(ctx.a()).close();
                  turns.incrementAndGet();
                }
              }));
    }
    ctx.awaitWaiters(ctx.name(), 4);
    first.close();
    try (Hold hold = get(outsider)) {
      assertThat(turns).as("turns before %s", hold).hasValueLessThanOrEqualTo(2 * greedy.size());
    }
    for (Task<?> task : greedy) {
      task.get();
    }
  }

  /** Releases the holder, lets every waiter through, and reads their order from the tokens. */
  static void assertServedInOrder(Hold holder, List<CompletableFuture<Hold>> waiters)
      throws Exception {
    waiters.forEach(waiter -> waiter.thenAccept(Hold::releaseAsync));
    holder.close();
    List<Long> tokens = new ArrayList<>();
    for (CompletableFuture<Hold> waiter : waiters) {
      tokens.add(get(waiter).fencingToken());
    }
    assertThat(tokens).as("tokens, in order of arrival").isSorted().doesNotHaveDuplicates();
  }
}
