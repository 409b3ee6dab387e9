package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Stage.ALONE;
import static io.dmutex.testkit.contract.internal.run.Stage.OWN_CLIENT;
import static io.dmutex.testkit.contract.internal.run.Waiting.PATIENCE;
import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static io.dmutex.testkit.contract.internal.run.Waiting.until;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import io.dmutex.testkit.contract.internal.run.Task;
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
  static void aThousandContendedNamesCostNoThreadsAndNoRenewal(Scene s) throws Exception {
    Hold bystander = s.hold(s.b());
    List<CompletableFuture<Hold>> holds =
        IntStream.range(0, CROWD).mapToObj(i -> s.ask(s.a().mutex(s.name(i)))).toList();
    for (CompletableFuture<Hold> hold : holds) {
      get(hold);
    }
    int threads = Thread.activeCount();
    List<CompletableFuture<Hold>> waiters =
        IntStream.range(0, CROWD).mapToObj(i -> s.ask(s.b().mutex(s.name(i)))).toList();
    s.awaitWaiters(s.name(CROWD - 1), 1);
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
  static void blockedCallbacksDelayNeitherRenewalNorOtherCallbacks(Scene s) throws Exception {
    CompletableFuture<Boolean> gate = new CompletableFuture<>();
    AtomicInteger blocked = new AtomicInteger();
    Runnable block =
        () -> {
          blocked.incrementAndGet();
          gate.join();
        };
    try {
      Hold kept = s.hold(s.a());
      s.a().addListener(event -> block.run());
      for (int i = 0; i < 4; i++) {
        s.a()
            .mutex(s.name("body" + i))
            .callAsync(
                PATIENCE,
                hold -> {
                  block.run();
                  return completedFuture(true);
                });
        Hold doomed = s.hold(s.a().mutex(s.name("lost" + i)));
        doomed.onLost(loss -> block.run());
        s.b().admin().breakHold(s.name("lost" + i), doomed.id());
      }
      until("every callback has begun", () -> blocked.get() == 1 + 4 + 4);
      s.sleep(1.1);
      kept.ensureValid();
      get(get(s.ask(s.a().mutex(s.name("other")))).releaseAsync());
      Losses.inflict(s, s.name(), kept);
    } finally {
      gate.complete(true);
    }
  }

  @Case
  static void aCallbackMayMakeBlockingCalls(Scene s) throws Exception {
    Hold holder = s.hold(s.a());
    CompletableFuture<Boolean> done =
        s.queue(s.b(), 1)
            .thenApply(
                hold -> {
                  hold.close();
                  s.b().mutex(s.name("inner")).tryAcquire().orElseThrow().close();
                  return s.b().admin().inspect(s.name("inner")).isEmpty();
                });
    holder.close();
    assertThat(get(done)).isTrue();
  }

  @Case
  static void releaseWorksOnAnInterruptedThreadAndKeepsTheFlag(Scene s) throws Exception {
    Hold hold = s.hold(s.a());
    Thread.currentThread().interrupt();
    hold.close();
    assertThat(Thread.interrupted()).isTrue();
    Hold successor = s.b().mutex(s.name()).tryAcquire().orElseThrow();
    s.sleep(0.1);
    s.assertBusy(s.name());
    successor.close();
  }

  @Case
  static void oneAttemptWorksOnAnInterruptedThreadAndAWaitDoesNot(Scene s) {
    Mutex mutex = s.a().mutex(s.name());
    Thread.currentThread().interrupt();
    mutex.tryAcquire().orElseThrow().close();
    assertThatThrownBy(mutex::acquire).isInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();
    s.assertFree(s.name());
  }

  @Case
  static void aHoldMayBeReleasedByAnyThread(Scene s) throws Exception {
    Task<Hold> taker = Task.call(() -> s.hold(s.a()));
    Hold hold = taker.get();
    taker.thread().join();
    s.sleep(0.6);
    hold.ensureValid();
    hold.close();
    s.assertFree(s.name());
  }

  @Case
  static void waitingPinsNoVirtualThread(Scene s) throws Exception {
    if (Runtime.version().feature() < 21) {
      throw new TestAbortedException("Virtual threads need Java 21");
    }
    Method startVirtual = Thread.class.getMethod("startVirtualThread", Runnable.class);
    Hold holder = s.hold(s.a());
    // More than there are carriers: if waiting pinned them, the last would never start.
    int count = Runtime.getRuntime().availableProcessors() + 2;
    CountDownLatch started = new CountDownLatch(count);
    CountDownLatch served = new CountDownLatch(count);
    Lock lock = s.b().mutex(s.name()).asLock();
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
