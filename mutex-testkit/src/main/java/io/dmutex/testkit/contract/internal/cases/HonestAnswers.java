package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Stage.FAULTS;
import static io.dmutex.testkit.contract.internal.run.Waiting.BRIEFLY;
import static io.dmutex.testkit.contract.internal.run.Waiting.SLACK;
import static io.dmutex.testkit.contract.internal.run.Waiting.get;
import static io.dmutex.testkit.contract.internal.run.Waiting.since;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexAdmin;
import io.dmutex.MutexTimeoutException;
import io.dmutex.MutexUnavailableException;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import io.dmutex.testkit.contract.internal.run.Task;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Promise 6: busy, unavailable and lost never pass for each other, and timed calls end on time. */
final class HonestAnswers {
  private HonestAnswers() {}

  @Case
  static void oneAttemptOnAFreeNameSucceeds(Scene s) throws Exception {
    for (int i = 0; i < 6; i++) {
      s.client(i).mutex(s.name()).tryAcquire().orElseThrow().close();
    }
    s.a().mutex(s.name()).acquire(Duration.ZERO).close();
    s.b().mutex(s.name()).tryAcquire(Duration.ZERO).orElseThrow().close();
    get(s.c().mutex(s.name()).acquireAsync(Duration.ZERO)).close();
  }

  @Case
  static void oneAttemptOnAHeldNameIsBusy(Scene s) throws Exception {
    s.hold(s.a());
    Mutex mutex = s.b().mutex(s.name());
    assertThat(mutex.tryAcquire(Duration.ZERO)).isEmpty();
    assertThat(mutex.asLock().tryLock()).isFalse();
    assertThatThrownBy(() -> mutex.acquire(Duration.ZERO))
        .isInstanceOf(MutexTimeoutException.class);
  }

  @Case
  static void aWaitBehindAHolderTimesOutOnTime(Scene s) throws Exception {
    s.hold(s.a());
    Mutex mutex = s.b().mutex(s.name());
    Duration wait = s.leases(0.5);
    CompletableFuture<Hold> async = mutex.acquireAsync(wait);
    Task<Optional<Hold>> tried = Task.call(() -> mutex.tryAcquire(wait));
    long start = System.nanoTime();
    assertThatThrownBy(() -> mutex.acquire(wait))
        .isInstanceOf(MutexTimeoutException.class)
        .hasMessageContaining(s.name());
    assertThat(since(start)).isBetween(wait, wait.plus(SLACK));
    assertThat(tried.get()).isEmpty();
    assertThatThrownBy(() -> get(async)).isInstanceOf(MutexTimeoutException.class);
  }

  @Case(FAULTS)
  static void vanishingPacketsAreUnavailableAndOnTime(Scene s) throws Exception {
    s.faults().cut();
    assertUnavailable(s);
  }

  @Case(FAULTS)
  static void refusedConnectionsAreUnavailableAndOnTime(Scene s) throws Exception {
    s.faults().refuse();
    assertUnavailable(s);
  }

  @Case(FAULTS)
  static void aWaiterThatNoLongerKnowsItsPlaceIsUnavailable(Scene s) throws Exception {
    s.hold(s.b());
    CompletableFuture<Hold> waiter = s.a().mutex(s.name()).acquireAsync(s.leases(2));
    s.awaitWaiters(s.name(), 1);
    s.faults().cut();
    assertThatThrownBy(() -> get(waiter)).isInstanceOf(MutexUnavailableException.class);
  }

  private static void assertUnavailable(Scene s) throws Exception {
    if (s.clientsAreMembers()) {
      s.sleep(1); // Until its standing ends, a member may rightly answer by itself.
    }
    Mutex mutex = s.a().mutex(s.name());
    MutexAdmin admin = s.a().admin();
    List<Task<?>> calls =
        List.of(
            failsAfter(BRIEFLY, () -> mutex.acquire(BRIEFLY)),
            failsAfter(BRIEFLY, () -> mutex.tryAcquire(BRIEFLY)),
            failsAfter(BRIEFLY, () -> get(mutex.acquireAsync(BRIEFLY))),
            failsAfter(BRIEFLY, () -> mutex.asLock().tryLock(BRIEFLY.toMillis(), MILLISECONDS)),
            failsAfter(s.timeout(), mutex::tryAcquire),
            failsAfter(s.timeout(), () -> admin.inspect(s.name())),
            failsAfter(s.timeout(), () -> admin.list(s.name(), 1)),
            failsAfter(
                s.timeout(),
                () -> admin.breakHold(s.name(), "00000000-0000-4000-8000-000000000000")));
    for (Task<?> call : calls) {
      call.get();
    }
  }

  private static Task<?> failsAfter(Duration limit, ThrowingCallable call) {
    return Task.run(
        () -> {
          long start = System.nanoTime();
          Throwable failure = catchThrowable(call);
          Duration took = since(start);
          assertThat(failure).isInstanceOf(MutexUnavailableException.class);
          assertThat(took).isLessThan(limit.plus(SLACK));
        });
  }
}
