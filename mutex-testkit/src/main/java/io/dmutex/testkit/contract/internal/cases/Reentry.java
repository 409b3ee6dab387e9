package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Waiting.BRIEFLY;
import static io.dmutex.testkit.contract.internal.run.Waiting.SLACK;
import static io.dmutex.testkit.contract.internal.run.Waiting.within;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import io.dmutex.testkit.contract.internal.run.Task;
import java.util.concurrent.locks.Lock;

/** Promise 9: re-entry exists only in {@code asLock()}, counted per client, name and thread. */
final class Reentry {
  private Reentry() {}

  @Case
  static void onlyTheLastUnlockFreesTheLockWhicheverObjectIsUsed(Scene s) throws Exception {
    Lock outer = s.a().mutex(s.name()).asLock();
    Lock inner = s.a().mutex(s.name()).asLock();
    assertThat(outer.tryLock()).isTrue();
    assertThat(inner.tryLock()).isTrue();
    assertThat(outer.tryLock(0, MILLISECONDS)).isTrue();
    inner.unlock();
    inner.unlock();
    s.assertBusy(s.name());
    outer.unlock();
    s.assertFree(s.name());
    assertThatThrownBy(outer::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  @Case
  static void anotherThreadAnotherClientAndAHandleDoNotReenter(Scene s) throws Exception {
    Lock lock = s.a().mutex(s.name()).asLock();
    assertThat(lock.tryLock()).isTrue();
    assertThat(Task.call(lock::tryLock).get()).isFalse();
    assertThatThrownBy(Task.run(lock::unlock)::get)
        .isInstanceOf(IllegalMonitorStateException.class);
    assertThat(s.b().mutex(s.name()).asLock().tryLock()).isFalse();
    assertThat(s.a().mutex(s.name()).tryAcquire()).isEmpty();
    lock.unlock();
  }

  @Case
  static void lockWaitsThroughAnInterruptAndKeepsTheFlag(Scene s) throws Exception {
    Hold holder = s.hold(s.a());
    Lock lock = s.b().mutex(s.name()).asLock();
    Task<Boolean> waiter =
        Task.call(
            () -> {
              lock.lock();
              try {
                assertThat(holder.isValid()).isFalse();
                return Thread.currentThread().isInterrupted();
              } finally {
                lock.unlock();
              }
            });
    s.awaitWaiters(s.name(), 1);
    waiter.thread().interrupt();
    s.sleep(0.1);
    assertThat(waiter.result()).isNotDone();
    holder.close();
    assertThat(waiter.get()).as("the interrupt flag").isTrue();
  }

  @Case
  static void lockInterruptiblyThrowsAndHoldsNothing(Scene s) throws Exception {
    Hold holder = s.hold(s.a());
    Lock lock = s.b().mutex(s.name()).asLock();
    Task<?> waiter =
        Task.run(
            () -> {
              assertThatThrownBy(lock::lockInterruptibly).isInstanceOf(InterruptedException.class);
              assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
            });
    s.awaitWaiters(s.name(), 1);
    waiter.thread().interrupt();
    waiter.get();
    holder.close();
    s.assertSoonFree(s.name());
  }

  @Case
  static void afterALossUnlockAndReentryThrowAndTheNextLockIsFresh(Scene s) throws Exception {
    Lock lock = s.a().mutex(s.name(), MutexOptions.defaults().withMaxHold(BRIEFLY)).asLock();
    assertThat(lock.tryLock()).isTrue();
    s.hold(s.b()).close();
    assertThatThrownBy(lock::tryLock).isInstanceOf(MutexLostException.class);
    assertThatThrownBy(lock::unlock).isInstanceOf(MutexLostException.class);
    Lock fresh = s.a().mutex(s.name()).asLock();
    assertThat(fresh.tryLock()).isTrue();
    fresh.unlock();
  }

  @Case
  static void aLockWhoseThreadHasEndedIsFreed(Scene s) throws Exception {
    Task<Boolean> owner = Task.call(s.a().mutex(s.name()).asLock()::tryLock);
    assertThat(owner.get()).isTrue();
    owner.thread().join();
    within(s.leases(0.5).plus(SLACK), "the lock is free", () -> s.isFree(s.name()));
  }

  @Case
  static void thereAreNoConditions(Scene s) {
    assertThatThrownBy(s.a().mutex(s.name()).asLock()::newCondition)
        .isInstanceOf(UnsupportedOperationException.class);
  }
}
