package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Waiting.SLACK;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.since;
import static io.dmutex.contract.internal.run.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexLostException;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The rules of {@link MutexClient#allOf}. */
final class AllOf {
  private AllOf() {}

  @Case
  static void itHoldsEveryNameOnceWithATokenForEach(CaseContext ctx) throws Exception {
    List<String> names = List.of(ctx.name(2), ctx.name(1), ctx.name(2));
    Hold hold = ctx.hold(ctx.a().allOf(names));
    for (String name : names) {
      ctx.assertBusy(name);
      assertThat(ctx.b().admin().inspect(name).map(MutexInfo::token))
          .contains(hold.fencingToken(name));
    }
    assertThatIllegalStateException().isThrownBy(hold::fencingToken);
    hold.close();
    names.forEach(ctx::assertFree);
  }

  @Case
  static void itTakesAllOrNoneWithinOneDeadline(CaseContext ctx) throws Exception {
    ctx.hold(ctx.b().mutex(ctx.name(2)));
    Mutex all = ctx.a().allOf(List.of(ctx.name(1), ctx.name(2), ctx.name(3)));
    assertThat(all.tryAcquire()).isEmpty();
    ctx.assertSoonFree(ctx.name(1));
    long start = System.nanoTime();
    assertThat(all.tryAcquire(ctx.leases(0.6))).isEmpty();
    assertThat(since(start)).isBetween(ctx.leases(0.6), ctx.leases(0.6).plus(SLACK));
    ctx.assertSoonFree(ctx.name(1));
    ctx.assertFree(ctx.name(3));
  }

  @Case
  static void itAcquiresInUtf8ByteOrder(CaseContext ctx) throws Exception {
    // In UTF-16, which String.compareTo follows, these two are the other way round.
    String first = ctx.name("\uff21");
    String second = ctx.name("\ud83d\udd12");
    Hold blocker = ctx.hold(ctx.b().mutex(second));
    CompletableFuture<Hold> both = ctx.ask(ctx.a().allOf(List.of(second, first)));
    until("the first name is taken", () -> ctx.b().admin().inspect(first).isPresent());
    blocker.close();
    get(both).close();
  }

  @Case
  static void oppositeOrdersDoNotDeadlock(CaseContext ctx) throws Exception {
    List<Task<?>> tasks = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Mutex pair = ctx.client(i).allOf(List.of(ctx.name(i), ctx.name((i + 1) % 3)));
      tasks.add(
          Task.run(
              () -> {
                for (int round = 0; round < 5; round++) {
                  ctx.hold(pair).close();
                }
              }));
    }
    for (Task<?> task : tasks) {
      task.get();
    }
  }

  @Case
  static void losingOneNameLosesTheHoldAndFreesTheRest(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a().allOf(List.of(ctx.name(1), ctx.name(2))));
    LossCounter.breakAndAwait(ctx, ctx.name(2), hold);
    assertThat(hold.isValid()).isFalse();
    assertThatThrownBy(hold::close).isInstanceOf(MutexLostException.class);
    ctx.assertSoonFree(ctx.name(1));
  }
}
