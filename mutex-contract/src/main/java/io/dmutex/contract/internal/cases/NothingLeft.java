package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.Exemption.NO_STORAGE;
import static io.dmutex.contract.internal.run.Setup.ALONE;
import static io.dmutex.contract.internal.run.Setup.FAULTS;
import static io.dmutex.contract.internal.run.Waiting.MAX_WAIT;
import static io.dmutex.contract.internal.run.Waiting.SHORT_WAIT;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.until;
import static io.dmutex.contract.internal.run.Waiting.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexException;
import io.dmutex.MutexUnavailableException;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * Promise 5: an attempt that ends without a hold leaves nothing, and names cost nothing after use.
 */
final class NothingLeft {
  private NothingLeft() {}

  @Case
  static void aTimeOutLeavesNothing(CaseContext ctx) throws Exception {
    Hold holder = ctx.hold(ctx.a());
    assertThat(catchThrowable(() -> ctx.b().mutex(ctx.name()).acquire(SHORT_WAIT)))
        .isInstanceOf(MutexException.class);
    assertNoWaiterIsLeft(ctx, holder);
  }

  @Case
  static void aRefusedAttemptLeavesNothing(CaseContext ctx) throws Exception {
    Hold holder = ctx.hold(ctx.a());
    assertThat(ctx.b().mutex(ctx.name()).tryAcquire()).isEmpty();
    assertNoWaiterIsLeft(ctx, holder);
  }

  @Case
  static void anInterruptedWaitLeavesNothing(CaseContext ctx) throws Exception {
    Hold holder = ctx.hold(ctx.a());
    Task<Hold> waiter = Task.call(() -> ctx.b().mutex(ctx.name()).acquire());
    ctx.awaitWaiters(ctx.name(), 1);
    waiter.thread().interrupt();
    assertThatThrownBy(waiter::get).isInstanceOf(InterruptedException.class);
    assertNoWaiterIsLeft(ctx, holder);
  }

  @Case
  static void aCancelledWaitLeavesNothing(CaseContext ctx) throws Exception {
    Hold holder = ctx.hold(ctx.a());
    ctx.queue(ctx.b(), 1).cancel(false);
    assertNoWaiterIsLeft(ctx, holder);
  }

  @Case
  static void anInterruptAtAnyStepLeavesNothing(CaseContext ctx) throws Exception {
    for (int step = 0; step < 16; step++) {
      Mutex mutex = ctx.client(step).mutex(ctx.name(step));
      Task<Hold> attempt = Task.call(mutex::acquire);
      LockSupport.parkNanos(500L << step);
      attempt.thread().interrupt();
      try {
        attempt.get().close();
      } catch (InterruptedException expected) {
        // Either end is right.
      }
      ctx.assertSoonFree(ctx.name(step));
    }
  }

  @Case
  static void aCancellationThatRacesWithTheGrantLeavesNothing(CaseContext ctx) throws Exception {
    for (int step = 0; step < 12; step++) {
      Hold holder = ctx.hold(ctx.a());
      CompletableFuture<Hold> waiter = ctx.ask(ctx.b().mutex(ctx.name()));
      CompletableFuture<Void> released = holder.releaseAsync();
      LockSupport.parkNanos(4_000L << step);
      if (!waiter.cancel(false)) {
        get(waiter).close();
      }
      get(released);
      ctx.assertSoonFree(ctx.name());
    }
  }

  @Case(FAULTS)
  static void anInterruptWhileTheGrantIsOnItsWayLeavesNothing(CaseContext ctx) throws Exception {
    ctx.delayReplies(ctx.leases(0.2));
    Task<Hold> attempt = Task.call(ctx.a().mutex(ctx.name())::acquire);
    ctx.sleep(0.05);
    attempt.thread().interrupt();
    try {
      get(GrantChecker.release(attempt.get())); // A member may have been able to grant it alone.
    } catch (InterruptedException expected) {
      // The backend has granted it, and its client has yet to hear.
    }
    ctx.faults().heal();
    ctx.hold(ctx.a().mutex(ctx.name("later"))).close();
    within(ctx.aboutOneLease(), "the lock is free", () -> ctx.isFree(ctx.name()));
  }

  /** The request is sent again, and must neither lose to itself nor count twice. */
  @Case(FAULTS)
  static void aLostReplyToAnAcquireGivesOneHold(CaseContext ctx) throws Exception {
    ctx.delayReplies(MAX_WAIT);
    CompletableFuture<Hold> grant = ctx.a().mutex(ctx.name()).acquireAsync(Duration.ZERO);
    ctx.sleep(0.05);
    ctx.faults().reset();
    ctx.faults().heal();
    try {
      get(grant).close();
    } catch (MutexUnavailableException allowed) {
      // It may give up, but it may not call the lock busy.
      within(ctx.aboutOneLease(), "the lock is free", () -> ctx.isFree(ctx.name()));
    }
    ctx.assertSoonFree(ctx.name());
  }

  @Case(FAULTS)
  static void aLostReplyToAReleaseIsNoLossAndSparesTheSuccessor(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a());
    CompletableFuture<Hold> next = ctx.queue(ctx.b(), 1);
    ctx.delayReplies(MAX_WAIT);
    CompletableFuture<Void> released = hold.releaseAsync();
    ctx.sleep(0.05);
    ctx.faults().reset();
    ctx.faults().heal();
    get(released);
    Hold successor = get(next);
    ctx.hold(ctx.a().mutex(ctx.name("later"))).close();
    ctx.assertBusy(ctx.name());
    successor.close();
  }

  @Case(FAULTS)
  static void anAttemptGivenUpDuringAnOutageLeavesNothing(CaseContext ctx) throws Exception {
    ctx.faults().stall();
    CompletableFuture<Hold> grant = ctx.a().mutex(ctx.name()).acquireAsync(SHORT_WAIT);
    // A member may have been able to grant it alone.
    grant.thenAccept(Hold::releaseAsync);
    until("the attempt ends", grant::isDone);
    ctx.faults().heal();
    ctx.hold(ctx.a().mutex(ctx.name("later"))).close();
    within(ctx.aboutOneLease(), "the lock is free", () -> ctx.isFree(ctx.name()));
  }

  @Case(FAULTS)
  static void aReleaseDuringAnOutageIsNoErrorAndStillFreesTheLock(CaseContext ctx)
      throws Exception {
    Hold hold = ctx.hold(ctx.a());
    ctx.faults().refuse();
    CompletableFuture<Void> released = hold.releaseAsync();
    assertThat(hold.isValid()).isFalse();
    ctx.sleep(0.1);
    ctx.faults().heal();
    get(released);
    within(ctx.aboutOneLease(), "the lock is free", () -> ctx.isFree(ctx.name()));
    assertThat(Fencing.nextToken(ctx, ctx.a())).isGreaterThan(hold.fencingToken());
  }

  @Case(ALONE)
  static void theHeapKeepsNoNameThatIsOutOfUse(CaseContext ctx) throws Exception {
    List<WeakReference<String>> names = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      names.add(useOnce(ctx, i));
    }
    // An idle thread may still point at the last thing it worked on.
    until(
        "the names are collected",
        () -> {
          System.gc();
          boolean collected = names.stream().filter(name -> name.get() != null).count() <= 3;
          if (!collected) {
            ctx.sleep(0.2);
          }
          return collected;
        });
  }

  /** Looks for the names of all earlier cases too. */
  @Case(value = ALONE, unless = NO_STORAGE)
  static void theServersKeepNoNameThatIsOutOfUse(CaseContext ctx) throws Exception {
    Hold hold = ctx.hold(ctx.a());
    assertThat(ctx.stored())
        .as("what is stored for a hold")
        .anyMatch(item -> item.contains(ctx.name()));
    hold.close();
    Callable<List<String>> left =
        () -> ctx.stored().stream().filter(item -> item.contains(CaseContext.NAME_PREFIX)).toList();
    try {
      within(ctx.aboutOneLease(), "nothing is stored", () -> left.call().isEmpty());
    } catch (AssertionError late) {
      assertThat(left.call()).as("what is still stored").isEmpty();
    }
  }

  private static WeakReference<String> useOnce(CaseContext ctx, int number) throws Exception {
    String name = ctx.name(number);
    Hold hold = ctx.client(number).mutex(name).acquire(MAX_WAIT);
    ctx.client(number + 1).mutex(name).acquireAsync(MAX_WAIT).cancel(false);
    hold.close();
    return new WeakReference<>(name);
  }

  private static void assertNoWaiterIsLeft(CaseContext ctx, Hold holder) throws Exception {
    within(ctx.leases(0.6), "the queue is empty", () -> ctx.waiters(ctx.name()) == 0);
    holder.close();
    ctx.assertSoonFree(ctx.name());
  }
}
