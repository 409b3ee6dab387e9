package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Stage.ALONE;
import static io.dmutex.testkit.contract.internal.run.Stage.FAULTS;
import static io.dmutex.testkit.contract.internal.run.Waiting.BRIEFLY;
import static io.dmutex.testkit.contract.internal.run.Waiting.PATIENCE;
import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static io.dmutex.testkit.contract.internal.run.Waiting.until;
import static io.dmutex.testkit.contract.internal.run.Waiting.within;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexException;
import io.dmutex.MutexUnavailableException;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import io.dmutex.testkit.contract.internal.run.Task;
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
  static void aTimeOutLeavesNothing(Scene s) throws Exception {
    Hold holder = s.hold(s.a());
    assertThat(catchThrowable(() -> s.b().mutex(s.name()).acquire(BRIEFLY)))
        .isInstanceOf(MutexException.class);
    assertNoWaiterIsLeft(s, holder);
  }

  @Case
  static void aRefusedAttemptLeavesNothing(Scene s) throws Exception {
    Hold holder = s.hold(s.a());
    assertThat(s.b().mutex(s.name()).tryAcquire()).isEmpty();
    assertNoWaiterIsLeft(s, holder);
  }

  @Case
  static void anInterruptedWaitLeavesNothing(Scene s) throws Exception {
    Hold holder = s.hold(s.a());
    Task<Hold> waiter = Task.call(() -> s.b().mutex(s.name()).acquire());
    s.awaitWaiters(s.name(), 1);
    waiter.thread().interrupt();
    assertThatThrownBy(waiter::get).isInstanceOf(InterruptedException.class);
    assertNoWaiterIsLeft(s, holder);
  }

  @Case
  static void aCancelledWaitLeavesNothing(Scene s) throws Exception {
    Hold holder = s.hold(s.a());
    s.queue(s.b(), 1).cancel(false);
    assertNoWaiterIsLeft(s, holder);
  }

  @Case
  static void anInterruptAtAnyStepLeavesNothing(Scene s) throws Exception {
    for (int step = 0; step < 16; step++) {
      Mutex mutex = s.client(step).mutex(s.name(step));
      Task<Hold> attempt = Task.call(mutex::acquire);
      LockSupport.parkNanos(500L << step);
      attempt.thread().interrupt();
      try {
        attempt.get().close();
      } catch (InterruptedException expected) {
        // Either end is right.
      }
      s.assertSoonFree(s.name(step));
    }
  }

  @Case
  static void aCancellationThatRacesWithTheGrantLeavesNothing(Scene s) throws Exception {
    for (int step = 0; step < 12; step++) {
      Hold holder = s.hold(s.a());
      CompletableFuture<Hold> waiter = s.ask(s.b().mutex(s.name()));
      CompletableFuture<Void> released = holder.releaseAsync();
      LockSupport.parkNanos(4_000L << step);
      if (!waiter.cancel(false)) {
        get(waiter).close();
      }
      get(released);
      s.assertSoonFree(s.name());
    }
  }

  @Case(FAULTS)
  static void anInterruptWhileTheGrantIsOnItsWayLeavesNothing(Scene s) throws Exception {
    s.delayReplies(s.leases(0.2));
    Task<Hold> attempt = Task.call(s.a().mutex(s.name())::acquire);
    s.sleep(0.05);
    attempt.thread().interrupt();
    try {
      get(Ledger.release(attempt.get())); // A member may have been able to grant it alone.
    } catch (InterruptedException expected) {
      // The backend has granted it, and its client has yet to hear.
    }
    s.faults().heal();
    s.hold(s.a().mutex(s.name("later"))).close();
    within(s.aboutOneLease(), "the lock is free", () -> s.isFree(s.name()));
  }

  /** The request is sent again, and must neither lose to itself nor count twice. */
  @Case(FAULTS)
  static void aLostReplyToAnAcquireGivesOneHold(Scene s) throws Exception {
    s.delayReplies(PATIENCE);
    CompletableFuture<Hold> grant = s.a().mutex(s.name()).acquireAsync(Duration.ZERO);
    s.sleep(0.05);
    s.faults().reset();
    s.faults().heal();
    try {
      get(grant).close();
    } catch (MutexUnavailableException allowed) {
      // It may give up, but it may not call the lock busy.
      within(s.aboutOneLease(), "the lock is free", () -> s.isFree(s.name()));
    }
    s.assertSoonFree(s.name());
  }

  @Case(FAULTS)
  static void aLostReplyToAReleaseIsNoLossAndSparesTheSuccessor(Scene s) throws Exception {
    Hold hold = s.hold(s.a());
    CompletableFuture<Hold> next = s.queue(s.b(), 1);
    s.delayReplies(PATIENCE);
    CompletableFuture<Void> released = hold.releaseAsync();
    s.sleep(0.05);
    s.faults().reset();
    s.faults().heal();
    get(released);
    Hold successor = get(next);
    s.hold(s.a().mutex(s.name("later"))).close();
    s.assertBusy(s.name());
    successor.close();
  }

  @Case(FAULTS)
  static void anAttemptGivenUpDuringAnOutageLeavesNothing(Scene s) throws Exception {
    s.faults().stall();
    CompletableFuture<Hold> grant = s.a().mutex(s.name()).acquireAsync(BRIEFLY);
    // A member may have been able to grant it alone.
    grant.thenAccept(Hold::releaseAsync);
    until("the attempt ends", grant::isDone);
    s.faults().heal();
    s.hold(s.a().mutex(s.name("later"))).close();
    within(s.aboutOneLease(), "the lock is free", () -> s.isFree(s.name()));
  }

  @Case(FAULTS)
  static void aReleaseDuringAnOutageIsNoErrorAndStillFreesTheLock(Scene s) throws Exception {
    Hold hold = s.hold(s.a());
    s.faults().refuse();
    CompletableFuture<Void> released = hold.releaseAsync();
    assertThat(hold.isValid()).isFalse();
    s.sleep(0.1);
    s.faults().heal();
    get(released);
    within(s.aboutOneLease(), "the lock is free", () -> s.isFree(s.name()));
    assertThat(Fencing.nextToken(s, s.a())).isGreaterThan(hold.fencingToken());
  }

  @Case(ALONE)
  static void theHeapKeepsNoNameThatIsOutOfUse(Scene s) throws Exception {
    List<WeakReference<String>> names = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      names.add(useOnce(s, i));
    }
    // An idle thread may still point at the last thing it worked on.
    until(
        "the names are collected",
        () -> {
          System.gc();
          boolean collected = names.stream().filter(name -> name.get() != null).count() <= 3;
          if (!collected) {
            s.sleep(0.2);
          }
          return collected;
        });
  }

  /** Looks for the names of all earlier cases too. */
  @Case(ALONE)
  static void theServersKeepNoNameThatIsOutOfUse(Scene s) throws Exception {
    Hold hold = s.hold(s.a());
    assertThat(s.stored())
        .as("what is stored for a hold")
        .anyMatch(item -> item.contains(s.name()));
    hold.close();
    Callable<List<String>> left =
        () -> s.stored().stream().filter(item -> item.contains(Scene.NAME_PREFIX)).toList();
    try {
      within(s.aboutOneLease(), "nothing is stored", () -> left.call().isEmpty());
    } catch (AssertionError late) {
      assertThat(left.call()).as("what is still stored").isEmpty();
    }
  }

  private static WeakReference<String> useOnce(Scene s, int number) throws Exception {
    String name = s.name(number);
    Hold hold = s.client(number).mutex(name).acquire(PATIENCE);
    s.client(number + 1).mutex(name).acquireAsync(PATIENCE).cancel(false);
    hold.close();
    return new WeakReference<>(name);
  }

  private static void assertNoWaiterIsLeft(Scene s, Hold holder) throws Exception {
    within(s.leases(0.6), "the queue is empty", () -> s.waiters(s.name()) == 0);
    holder.close();
    s.assertSoonFree(s.name());
  }
}
