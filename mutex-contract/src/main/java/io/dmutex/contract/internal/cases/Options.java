package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.since;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** The rules of {@link MutexOptions}. */
final class Options {
  private Options() {}

  @Case
  static void atTheMaximumHoldTheHolderIsToldFirstAndTheLockIsFreed(CaseContext ctx)
      throws Exception {
    long start = System.nanoTime();
    Hold hold =
        ctx.hold(ctx.a().mutex(ctx.name(), MutexOptions.defaults().withMaxHold(ctx.leases(0.4))));
    LossCounter losses = new LossCounter(hold);
    ctx.hold(ctx.b());
    assertThat(losses.count()).isOne();
    assertThat(since(start)).isGreaterThanOrEqualTo(ctx.leases(0.4));
    assertThatThrownBy(hold::close).isInstanceOf(MutexLostException.class);
  }

  @Case
  static void aLossInterruptsTheHolderIfAsked(CaseContext ctx) throws Exception {
    Mutex mutex = ctx.a().mutex(ctx.name(), MutexOptions.defaults().withInterruptOnLoss(true));
    CompletableFuture<Hold> held = new CompletableFuture<>();
    Task<?> worker =
        Task.run(
            () -> {
              held.complete(ctx.hold(mutex));
              new CountDownLatch(1).await();
            });
    ctx.b().admin().breakHold(ctx.name(), get(held).id());
    assertThatThrownBy(worker::get).isInstanceOf(InterruptedException.class);
  }

  @Case
  static void aLossInterruptsNobodyByDefault(CaseContext ctx) throws Exception {
    LossCounter.breakAndAwait(ctx, ctx.name(), ctx.hold(ctx.a()));
    ctx.sleep(0.05);
    assertThat(Thread.interrupted()).isFalse();
  }
}
