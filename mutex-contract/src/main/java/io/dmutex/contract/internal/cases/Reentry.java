package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Waiting.MAX_WAIT;
import static io.dmutex.contract.internal.run.Waiting.SHORT_WAIT;
import static io.dmutex.contract.internal.run.Waiting.SLACK;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.within;
import static java.time.Duration.ZERO;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexInfo;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.MutexTimeoutException;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;

/**
 * Promise 9: {@code call} and {@code asLock()} re-enter each other, per client, name and thread.
 */
final class Reentry {
  private Reentry() {}

  /** A form of locking that belongs to a thread. */
  private enum Form {
    CALL,
    LOCK;

    void run(Mutex mutex, Body body) throws Exception {
      if (this == CALL) {
        mutex.call(
            MAX_WAIT,
            hold -> {
              body.run(hold);
              return true;
            });
        return;
      }
      Lock lock = mutex.asLock();
      assertThat(lock.tryLock(MAX_WAIT.toMillis(), MILLISECONDS)).isTrue();
      AutoCloseable unlock = lock::unlock; // Unlike finally, it cannot hide a failed assertion.
      try (unlock) {
        body.run(mutex.currentHold().orElseThrow());
      }
    }
  }

  private interface Body {
    void run(Hold hold) throws Exception;
  }

  @Case
  static void theFormsReenterEachOtherWithOneTokenAndTheOutermostReleases(CaseContext ctx)
      throws Exception {
    Mutex mutex = ctx.a().mutex(ctx.name());
    for (Form outerForm : Form.values()) {
      for (Form innerForm : Form.values()) {
        outerForm.run(
            mutex,
            outer -> {
              innerForm.run(
                  ctx.a().mutex(ctx.name()),
                  inner -> {
                    assertThat(inner.fencingToken()).isEqualTo(outer.fencingToken());
                    assertThat(inner.id()).isEqualTo(outer.id());
                  });
              outer.ensureValid();
              ctx.assertBusy(ctx.name());
            });
        ctx.assertFree(ctx.name());
      }
    }
  }

  @Case
  static void aLockTakenInsideACallOutlastsIt(CaseContext ctx) throws Exception {
    Mutex mutex = ctx.a().mutex(ctx.name());
    Form.CALL.run(
        mutex,
        hold -> {
          assertThatThrownBy(mutex.asLock()::unlock)
              .isInstanceOf(IllegalMonitorStateException.class);
          assertThat(mutex.asLock().tryLock()).isTrue();
        });
    ctx.assertBusy(ctx.name());
    mutex.asLock().unlock();
    ctx.assertFree(ctx.name());
  }

  @Case
  static void anOverlappingAllOfTakesAndFreesOnlyTheNamesThatTheThreadLacks(CaseContext ctx)
      throws Exception {
    String x = ctx.name("x");
    String y = ctx.name("y");
    String z = ctx.name("z");
    for (Form outerForm : Form.values()) {
      for (Form innerForm : Form.values()) {
        outerForm.run(
            ctx.a().allOf(List.of(x, y)),
            outer -> {
              innerForm.run(
                  ctx.a().allOf(List.of(y, z)),
                  inner -> {
                    assertThat(inner.fencingToken(y)).isEqualTo(outer.fencingToken(y));
                    ctx.assertBusy(z);
                    innerForm.run(
                        ctx.a().mutex(z),
                        one -> assertThat(one.fencingToken()).isEqualTo(inner.fencingToken(z)));
                  });
              ctx.assertFree(z);
              ctx.assertBusy(x);
              ctx.assertBusy(y);
            });
        ctx.assertFree(x);
        ctx.assertFree(y);
      }
    }
  }

  @Case
  static void anOverlappingAllOfThatIsBusyLeavesTheOuterEntryAsItWas(CaseContext ctx)
      throws Exception {
    ctx.hold(ctx.b().mutex(ctx.name("busy")));
    Mutex both = ctx.a().allOf(List.of(ctx.name(), ctx.name("busy")));
    Form.CALL.run(
        ctx.a().mutex(ctx.name()),
        outer -> {
          assertThat(both.asLock().tryLock()).isFalse();
          assertThatThrownBy(() -> both.call(ZERO, Hold::id))
              .isInstanceOf(MutexTimeoutException.class);
          ctx.assertBusy(ctx.name());
        });
    ctx.assertFree(ctx.name());
  }

  @Case
  static void aBodyDoesNotRunIfTheOuterNameWasLostDuringTheWaitForAnother(CaseContext ctx)
      throws Exception {
    Hold rival = ctx.hold(ctx.b().mutex(ctx.name("busy")));
    Mutex both = ctx.a().allOf(List.of(ctx.name(), ctx.name("busy")));
    CompletableFuture<Hold> outer = new CompletableFuture<>();
    Body nested =
        hold -> {
          outer.complete(hold);
          Form.CALL.run(both, inner -> fail("The body ran"));
        };
    Task<?> owner = Task.run(() -> Form.CALL.run(ctx.a().mutex(ctx.name()), nested));
    ctx.awaitWaiters(ctx.name("busy"), 1);
    LossCounter.breakAndAwait(ctx, ctx.name(), get(outer));
    rival.close();
    assertThatThrownBy(owner::get).isInstanceOf(MutexLostException.class);
    ctx.assertSoonFree(ctx.name("busy"));
  }

  @Case
  static void anInnerBodyThatClosesItsHoldDoesNotFreeTheLock(CaseContext ctx) throws Exception {
    Mutex mutex = ctx.a().mutex(ctx.name());
    for (Form outerForm : Form.values()) {
      outerForm.run(
          mutex,
          outer -> {
            Form.CALL.run(
                mutex,
                inner -> {
                  inner.close();
                  get(inner.releaseAsync());
                  assertThat(inner.isValid()).isFalse();
                });
            outer.ensureValid();
            ctx.assertBusy(ctx.name());
          });
      ctx.assertFree(ctx.name());
    }
  }

  @Case
  static void aLossIsSeenByTheInnerAndTheOuterEntry(CaseContext ctx) throws Exception {
    for (Form outerForm : Form.values()) {
      for (Form innerForm : Form.values()) {
        String name = ctx.name(outerForm + "-" + innerForm);
        Mutex mutex = ctx.a().mutex(name);
        Body outerBody =
            outer -> {
              LossCounter outerLosses = new LossCounter(outer);
              Body innerBody =
                  inner -> {
                    LossCounter.breakAndAwait(ctx, name, inner);
                    assertThat(inner.isValid()).isFalse();
                  };
              assertThatThrownBy(() -> innerForm.run(mutex, innerBody))
                  .isInstanceOf(MutexLostException.class);
              outerLosses.await();
              assertThat(outer.isValid()).isFalse();
              assertThatThrownBy(() -> innerForm.run(mutex, again -> fail("The body ran")))
                  .isInstanceOf(MutexLostException.class);
            };
        assertThatThrownBy(() -> outerForm.run(mutex, outerBody))
            .isInstanceOf(MutexLostException.class);
      }
    }
  }

  @Case
  static void anInnerEntryHearsOfNoLossAfterItsEnd(CaseContext ctx) throws Exception {
    Mutex mutex = ctx.a().mutex(ctx.name());
    List<LossCounter> counters = new ArrayList<>();
    Body outerBody =
        outer -> {
          Hold ended =
              mutex.call(
                  MAX_WAIT,
                  inner -> {
                    counters.add(new LossCounter(inner));
                    return inner;
                  });
          counters.add(new LossCounter(ended));
          LossCounter.breakAndAwait(ctx, ctx.name(), outer);
          counters.add(new LossCounter(ended));
          ctx.hold(ctx.b()); // Listeners are called before the next grant.
        };
    assertThatThrownBy(() -> Form.CALL.run(mutex, outerBody))
        .isInstanceOf(MutexLostException.class);
    assertThat(counters)
        .map(LossCounter::count)
        .as("calls of listeners added in the entry, after it, and after the loss")
        .containsExactly(0, 0, 0);
  }

  @Case
  static void askingForAHoldOnAThreadThatHasTheNameFailsAtOnce(CaseContext ctx) throws Exception {
    Mutex mutex = ctx.a().mutex(ctx.name());
    Mutex both = ctx.a().allOf(List.of(ctx.name(), ctx.name("other")));
    for (Form form : Form.values()) {
      form.run(
          mutex,
          hold -> {
            for (Mutex each : List.of(mutex, both)) {
              assertThatIllegalStateException().isThrownBy(each::tryAcquire);
              assertThatIllegalStateException().isThrownBy(() -> each.tryAcquire(SHORT_WAIT));
              assertThatIllegalStateException().isThrownBy(() -> each.acquireAsync(SHORT_WAIT));
              assertThatIllegalStateException().isThrownBy(() -> each.acquire(SHORT_WAIT));
              assertThatIllegalStateException().isThrownBy(each::acquire);
            }
            ctx.a().mutex(ctx.name("other")).tryAcquire().orElseThrow().close();
          });
      mutex.tryAcquire().orElseThrow().close();
    }
  }

  @Case
  static void callAsyncQueuesBehindItsOwnThread(CaseContext ctx) throws Exception {
    Mutex mutex = ctx.a().mutex(ctx.name());
    Lock lock = mutex.asLock();
    assertThat(lock.tryLock()).isTrue();
    long token = mutex.currentHold().orElseThrow().fencingToken();
    CompletableFuture<Long> next =
        mutex.callAsync(MAX_WAIT, hold -> completedFuture(hold.fencingToken()));
    ctx.awaitWaiters(ctx.name(), 1);
    assertThat(next).isNotDone();
    lock.unlock();
    assertThat(get(next)).isGreaterThan(token);
  }

  @Case
  static void onlyTheOwningThreadSeesItsHoldAndItCannotCloseIt(CaseContext ctx) throws Exception {
    Mutex mutex = ctx.a().mutex(ctx.name());
    for (Form form : Form.values()) {
      form.run(
          mutex,
          hold -> {
            assertThat(mutex.isHeldByCurrentThread()).isTrue();
            Hold current = mutex.currentHold().orElseThrow();
            assertThat(ctx.b().admin().inspect(ctx.name()).map(MutexInfo::holdId))
                .contains(current.id());
            assertThat(current.fencingToken()).isEqualTo(hold.fencingToken());
            assertThatThrownBy(current::close).isInstanceOf(UnsupportedOperationException.class);
            Task.run(() -> assertNotOwned(mutex)).get();
            assertNotOwned(ctx.b().mutex(ctx.name()));
            assertNotOwned(ctx.a().allOf(List.of(ctx.name(), ctx.name("other"))));
          });
      assertNotOwned(mutex);
    }
    ctx.hold(mutex);
    assertNotOwned(mutex);
  }

  @Case
  static void aLostLockIsNotHeldButItsHoldShowsUntilTheThreadLeaves(CaseContext ctx)
      throws Exception {
    Mutex mutex = ctx.a().mutex(ctx.name());
    assertThat(mutex.asLock().tryLock()).isTrue();
    LossCounter.breakAndAwait(ctx, ctx.name(), mutex.currentHold().orElseThrow());
    assertThat(mutex.isHeldByCurrentThread()).isFalse();
    assertThat(mutex.currentHold().map(Hold::isValid)).contains(false);
    assertThatThrownBy(mutex.asLock()::unlock).isInstanceOf(MutexLostException.class);
    assertNotOwned(mutex);
  }

  @Case
  static void onlyTheLastUnlockFreesTheLockWhicheverObjectIsUsed(CaseContext ctx) throws Exception {
    Lock outer = ctx.a().mutex(ctx.name()).asLock();
    Lock inner = ctx.a().mutex(ctx.name()).asLock();
    assertThat(outer.tryLock()).isTrue();
    assertThat(inner.tryLock()).isTrue();
    assertThat(outer.tryLock(0, MILLISECONDS)).isTrue();
    inner.unlock();
    inner.unlock();
    ctx.assertBusy(ctx.name());
    outer.unlock();
    ctx.assertFree(ctx.name());
    assertThatThrownBy(outer::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  @Case
  static void anotherThreadAndAnotherClientDoNotReenter(CaseContext ctx) throws Exception {
    Lock lock = ctx.a().mutex(ctx.name()).asLock();
    assertThat(lock.tryLock()).isTrue();
    assertThat(Task.call(lock::tryLock).get()).isFalse();
    assertThatThrownBy(Task.run(lock::unlock)::get)
        .isInstanceOf(IllegalMonitorStateException.class);
    assertThat(ctx.b().mutex(ctx.name()).asLock().tryLock()).isFalse();
    assertThatThrownBy(Task.call(() -> ctx.a().mutex(ctx.name()).call(ZERO, Hold::id))::get)
        .isInstanceOf(MutexTimeoutException.class);
    lock.unlock();
  }

  @Case
  static void lockWaitsThroughAnInterruptAndKeepsTheFlag(CaseContext ctx) throws Exception {
    Hold holder = ctx.hold(ctx.a());
    Lock lock = ctx.b().mutex(ctx.name()).asLock();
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
    ctx.awaitWaiters(ctx.name(), 1);
    waiter.thread().interrupt();
    ctx.sleep(0.1);
    assertThat(waiter.result()).isNotDone();
    holder.close();
    assertThat(waiter.get()).as("the interrupt flag").isTrue();
  }

  @Case
  static void lockInterruptiblyThrowsAndHoldsNothing(CaseContext ctx) throws Exception {
    Hold holder = ctx.hold(ctx.a());
    Lock lock = ctx.b().mutex(ctx.name()).asLock();
    Task<?> waiter =
        Task.run(
            () -> {
              assertThatThrownBy(lock::lockInterruptibly).isInstanceOf(InterruptedException.class);
              assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
            });
    ctx.awaitWaiters(ctx.name(), 1);
    waiter.thread().interrupt();
    waiter.get();
    holder.close();
    ctx.assertSoonFree(ctx.name());
  }

  @Case
  static void afterALossUnlockAndReentryThrowAndTheNextLockIsFresh(CaseContext ctx)
      throws Exception {
    Lock lock = ctx.a().mutex(ctx.name(), MutexOptions.defaults().withMaxHold(SHORT_WAIT)).asLock();
    assertThat(lock.tryLock()).isTrue();
    ctx.hold(ctx.b()).close();
    assertThatThrownBy(lock::tryLock).isInstanceOf(MutexLostException.class);
    assertThatThrownBy(lock::unlock).isInstanceOf(MutexLostException.class);
    Lock fresh = ctx.a().mutex(ctx.name()).asLock();
    assertThat(fresh.tryLock()).isTrue();
    fresh.unlock();
  }

  @Case
  static void aLockWhoseThreadHasEndedIsFreed(CaseContext ctx) throws Exception {
    Task<Boolean> owner = Task.call(ctx.a().mutex(ctx.name()).asLock()::tryLock);
    assertThat(owner.get()).isTrue();
    owner.thread().join();
    within(ctx.leases(0.5).plus(SLACK), "the lock is free", () -> ctx.isFree(ctx.name()));
  }

  @Case
  static void thereAreNoConditions(CaseContext ctx) {
    assertThatThrownBy(ctx.a().mutex(ctx.name()).asLock()::newCondition)
        .isInstanceOf(UnsupportedOperationException.class);
  }

  private static void assertNotOwned(Mutex mutex) {
    assertThat(mutex.isHeldByCurrentThread()).isFalse();
    assertThat(mutex.currentHold()).isEmpty();
  }
}
