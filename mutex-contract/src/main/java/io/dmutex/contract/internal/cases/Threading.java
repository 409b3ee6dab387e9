package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Setup.ALONE;
import static io.dmutex.contract.internal.run.Setup.OWN_CLIENT;
import static io.dmutex.contract.internal.run.Waiting.MAX_WAIT;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.until;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.stream.IntStream;
import org.opentest4j.TestAbortedException;

/** Promise 8: waiters cost no thread, and users' code cannot hold up the client's. */
final class Threading {
  private Threading() {}

  private static final int CROWD = 1_000;

  @Case(ALONE)
  static void aThousandContendedNamesCostNoThreadsAndNoRenewal(CaseContext ctx) throws Exception {
    Hold bystander = ctx.hold(ctx.b());
    List<CompletableFuture<Hold>> holds =
        IntStream.range(0, CROWD).mapToObj(i -> ctx.ask(ctx.a().mutex(ctx.name(i)))).toList();
    for (CompletableFuture<Hold> hold : holds) {
      get(hold);
    }
    int threads = Thread.activeCount();
    List<CompletableFuture<Hold>> waiters =
        IntStream.range(0, CROWD).mapToObj(i -> ctx.ask(ctx.b().mutex(ctx.name(i)))).toList();
    ctx.awaitWaiters(ctx.name(CROWD - 1), 1);
    assertThat(Thread.activeCount() - threads).as("new threads").isLessThan(CROWD / 10);
    List<CompletableFuture<Void>> releases = new ArrayList<>();
    for (int i = 0; i < CROWD; i++) {
      releases.add(waiters.get(i).thenCompose(Hold::releaseAsync));
      releases.add(get(holds.get(i)).releaseAsync());
    }
    get(CompletableFuture.allOf(releases.toArray(CompletableFuture<?>[]::new)));
    bystander.close();
  }

  @Case(OWN_CLIENT)
  static void blockedCallbacksDelayNeitherRenewalNorOtherCallbacks(CaseContext ctx)
      throws Exception {
    CompletableFuture<Boolean> gate = new CompletableFuture<>();
    AtomicInteger blocked = new AtomicInteger();
    Runnable block =
        () -> {
          blocked.incrementAndGet();
          gate.join();
        };
    try {
      Hold kept = ctx.hold(ctx.a());
      ctx.a().addListener(event -> block.run());
      for (int i = 0; i < 4; i++) {
        ctx.a()
            .mutex(ctx.name("body" + i))
            .callAsync(
                MAX_WAIT,
                hold -> {
                  block.run();
                  return completedFuture(true);
                });
        Hold doomed = ctx.hold(ctx.a().mutex(ctx.name("lost" + i)));
        doomed.onLost(loss -> block.run());
        ctx.b().admin().breakHold(ctx.name("lost" + i), doomed.id());
      }
      until("every callback has begun", () -> blocked.get() == 1 + 4 + 4);
      ctx.sleep(1.1);
      kept.ensureValid();
      get(get(ctx.ask(ctx.a().mutex(ctx.name("other")))).releaseAsync());
      LossCounter.breakAndAwait(ctx, ctx.name(), kept);
    } finally {
      gate.complete(true);
    }
  }

  @Case
  static void aCallbackMayMakeBlockingCalls(CaseContext ctx) throws Exception {
    Hold holder = ctx.hold(ctx.a());
    CompletableFuture<Boolean> done =
        ctx.queue(ctx.b(), 1)
            .thenApply(
                hold -> {
                  hold.close();
                  ctx.b().mutex(ctx.name("inner")).tryAcquire().orElseThrow().close();
                  return ctx.b().admin().inspect(ctx.name("inner")).isEmpty();
                });
    holder.close();
    assertThat(get(done)).isTrue();
  }

  @Case
  static void releaseWorksOnAnInterruptedThreadAndKeepsTheFlag(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a());
    Thread.currentThread().interrupt();
    hold.close();
    assertThat(Thread.interrupted()).isTrue();
    Hold successor = ctx.b().mutex(ctx.name()).tryAcquire().orElseThrow();
    ctx.sleep(0.1);
    ctx.assertBusy(ctx.name());
    successor.close();
  }

  @Case
  static void oneAttemptWorksOnAnInterruptedThreadAndAWaitDoesNot(CaseContext ctx) {
    Mutex mutex = ctx.a().mutex(ctx.name());
    Thread.currentThread().interrupt();
    mutex.tryAcquire().orElseThrow().close();
    assertThatThrownBy(mutex::acquire).isInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();
    ctx.assertFree(ctx.name());
  }

  @Case
  static void aHoldMayBeReleasedByAnyThread(CaseContext ctx) throws Exception {
    Task<Hold> taker = Task.call(() -> ctx.hold(ctx.a()));
    Hold hold = taker.get();
    taker.thread().join();
    ctx.sleep(0.6);
    hold.ensureValid();
    hold.close();
    ctx.assertFree(ctx.name());
  }

  @Case
  static void waitingPinsNoVirtualThread(CaseContext ctx) throws Exception {
    int java = Runtime.version().feature();
    if (java < 21 || java > 23) {
      throw new TestAbortedException("Only on Java 21 to 23 does a monitor pin a virtual thread");
    }
    Method startVirtual = Thread.class.getMethod("startVirtualThread", Runnable.class);
    Hold holder = ctx.hold(ctx.a());
    // More than there are carriers: if waiting pinned them, the last would never start.
    int count = Runtime.getRuntime().availableProcessors() + 2;
    CountDownLatch started = new CountDownLatch(count);
    CountDownLatch served = new CountDownLatch(count);
    Lock lock = ctx.b().mutex(ctx.name()).asLock();
    Runnable waiter =
        () -> {
          started.countDown();
          lock.lock();
          try {
            served.countDown();
          } finally {
            lock.unlock();
          }
        };
    for (int i = 0; i < count; i++) {
      startVirtual.invoke(null, waiter);
    }
    until("every virtual thread has started", () -> started.getCount() == 0);
    holder.close();
    until("every virtual thread was served", () -> served.getCount() == 0);
  }
}
