package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static io.dmutex.testkit.contract.internal.run.Waiting.since;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import io.dmutex.testkit.contract.internal.run.Task;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** The rules of {@link MutexOptions}. */
final class Options {
  private Options() {}

  @Case
  static void atTheMaximumHoldTheHolderIsToldFirstAndTheLockIsFreed(Scene s) throws Exception {
    long start = System.nanoTime();
    Hold hold = s.hold(s.a().mutex(s.name(), MutexOptions.defaults().withMaxHold(s.leases(0.4))));
    Losses losses = new Losses(hold);
    s.hold(s.b());
    assertThat(losses.count()).isOne();
    assertThat(since(start)).isGreaterThanOrEqualTo(s.leases(0.4));
    assertThatThrownBy(hold::close).isInstanceOf(MutexLostException.class);
  }

  @Case
  static void aMinimumHoldKeepsTheLockAfterCloseHasReturned(Scene s) throws Exception {
    Duration least = s.leases(1.3);
    long start = System.nanoTime();
    Hold hold = s.hold(s.a().mutex(s.name(), MutexOptions.defaults().withMinHold(least)));
    long closing = System.nanoTime();
    hold.close();
    assertThat(since(closing)).isLessThan(s.leases(1));
    assertThat(hold.isValid()).isFalse();
    s.hold(s.b());
    assertThat(since(start)).isGreaterThanOrEqualTo(least);
  }

  @Case
  static void aLossInterruptsTheHolderIfAsked(Scene s) throws Exception {
    Mutex mutex = s.a().mutex(s.name(), MutexOptions.defaults().withInterruptOnLoss(true));
    CompletableFuture<Hold> held = new CompletableFuture<>();
    Task<?> worker =
        Task.run(
            () -> {
              held.complete(s.hold(mutex));
              new CountDownLatch(1).await();
            });
    s.b().admin().breakHold(s.name(), get(held).id());
    assertThatThrownBy(worker::get).isInstanceOf(InterruptedException.class);
  }

  @Case
  static void aLossInterruptsNobodyByDefault(Scene s) throws Exception {
    Losses.inflict(s, s.name(), s.hold(s.a()));
    s.sleep(0.05);
    assertThat(Thread.interrupted()).isFalse();
  }
}
