package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Setup.FAULTS;
import static io.dmutex.contract.internal.run.Waiting.SHORT_WAIT;
import static io.dmutex.contract.internal.run.Waiting.SLACK;
import static io.dmutex.contract.internal.run.Waiting.get;
import static io.dmutex.contract.internal.run.Waiting.since;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexAdmin;
import io.dmutex.MutexTimeoutException;
import io.dmutex.MutexUnavailableException;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Promise 6: busy, unavailable and lost never pass for each other, and timed calls end on time. */
final class HonestAnswers {
  private HonestAnswers() {}

  @Case
  static void oneAttemptOnAFreeNameSucceeds(CaseContext ctx) throws Exception {
    for (int i = 0; i < 6; i++) {
      ctx.client(i).mutex(ctx.name()).tryAcquire().orElseThrow().close();
    }
    ctx.a().mutex(ctx.name()).acquire(Duration.ZERO).close();
    ctx.b().mutex(ctx.name()).tryAcquire(Duration.ZERO).orElseThrow().close();
    get(ctx.c().mutex(ctx.name()).acquireAsync(Duration.ZERO)).close();
  }

  @Case
  static void oneAttemptOnAHeldNameIsBusy(CaseContext ctx) throws Exception {
    ctx.hold(ctx.a());
    Mutex mutex = ctx.b().mutex(ctx.name());
    assertThat(mutex.tryAcquire(Duration.ZERO)).isEmpty();
    assertThat(mutex.asLock().tryLock()).isFalse();
    assertThatThrownBy(() -> mutex.acquire(Duration.ZERO))
        .isInstanceOf(MutexTimeoutException.class);
  }

  @Case
  static void aWaitBehindAHolderTimesOutOnTime(CaseContext ctx) throws Exception {
    ctx.hold(ctx.a());
    Mutex mutex = ctx.b().mutex(ctx.name());
    Duration wait = ctx.leases(0.5);
    CompletableFuture<Hold> async = mutex.acquireAsync(wait);
    Task<Optional<Hold>> tried = Task.call(() -> mutex.tryAcquire(wait));
    long start = System.nanoTime();
    assertThatThrownBy(() -> mutex.acquire(wait))
        .isInstanceOf(MutexTimeoutException.class)
        .hasMessageContaining(ctx.name());
    assertThat(since(start)).isBetween(wait, wait.plus(SLACK));
    assertThat(tried.get()).isEmpty();
    assertThatThrownBy(() -> get(async)).isInstanceOf(MutexTimeoutException.class);
  }

  @Case(FAULTS)
  static void aWaitThatIsShorterThanTheRoundTripGetsATrueAnswer(CaseContext ctx) throws Exception {
    ctx.hold(ctx.b().mutex(ctx.name("held")));
    ctx.delayReplies(Duration.ofMillis(20));
    Duration wait = Duration.ofMillis(5);
    ctx.a().mutex(ctx.name("free")).acquire(wait).close();
    get(ctx.a().mutex(ctx.name("shared")).shared().acquireAsync(wait)).close();
    assertThat(ctx.a().mutex(ctx.name("held")).tryAcquire(wait)).isEmpty();
  }

  @Case(FAULTS)
  static void vanishingPacketsAreUnavailableAndOnTime(CaseContext ctx) throws Exception {
    ctx.faults().cut();
    assertUnavailable(ctx);
  }

  @Case(FAULTS)
  static void refusedConnectionsAreUnavailableAndOnTime(CaseContext ctx) throws Exception {
    ctx.faults().refuse();
    assertUnavailable(ctx);
  }

  @Case(FAULTS)
  static void aWaiterThatNoLongerKnowsItsPlaceIsUnavailable(CaseContext ctx) throws Exception {
    ctx.hold(ctx.b());
    CompletableFuture<Hold> waiter = ctx.a().mutex(ctx.name()).acquireAsync(ctx.leases(2));
    ctx.awaitWaiters(ctx.name(), 1);
    ctx.faults().cut();
    assertThatThrownBy(() -> get(waiter)).isInstanceOf(MutexUnavailableException.class);
  }

  private static void assertUnavailable(CaseContext ctx) throws Exception {
    if (ctx.clientsAreMembers()) {
      ctx.sleep(1); // Until its standing ends, a member may rightly answer by itself.
    }
    Mutex mutex = ctx.a().mutex(ctx.name());
    MutexAdmin admin = ctx.a().admin();
    List<Task<?>> calls =
        List.of(
            failsAfter(SHORT_WAIT, () -> mutex.acquire(SHORT_WAIT)),
            failsAfter(SHORT_WAIT, () -> mutex.tryAcquire(SHORT_WAIT)),
            failsAfter(SHORT_WAIT, () -> get(mutex.acquireAsync(SHORT_WAIT))),
            failsAfter(
                SHORT_WAIT, () -> mutex.asLock().tryLock(SHORT_WAIT.toMillis(), MILLISECONDS)),
            failsAfter(ctx.timeout(), mutex::tryAcquire),
            failsAfter(ctx.timeout(), () -> admin.inspect(ctx.name())),
            failsAfter(ctx.timeout(), () -> admin.list(ctx.name(), 1)),
            failsAfter(
                ctx.timeout(),
                () -> admin.breakHold(ctx.name(), "00000000-0000-4000-8000-000000000000")));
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
