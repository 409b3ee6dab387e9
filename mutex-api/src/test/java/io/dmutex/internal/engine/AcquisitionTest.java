package io.dmutex.internal.engine;

import static io.dmutex.internal.engine.ScriptedBackend.LONG;
import static io.dmutex.internal.engine.ScriptedBackend.in;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexEvent;
import io.dmutex.MutexOptions;
import io.dmutex.MutexTimeoutException;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.concurrent.Suspensions;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.engine.ScriptedBackend.Request;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The way from a call to its outcome, when the backend's answers are awkward. */
class AcquisitionTest {
  private static final Duration BRIEFLY = Duration.ofMillis(20);

  final ScriptedBackend backend = new ScriptedBackend(Timing.DEFAULT);
  @AutoClose final MutexClient client = MutexClients.of(backend);
  final Mutex mutex = client.mutex("a");

  @Test
  void aWaitIsBusyOnlyWhileItsPlaceIsConfirmed() {
    assertThatThrownBy(() -> mutex.acquire(BRIEFLY)).isInstanceOf(MutexUnavailableException.class);
    backend.onRequest = request -> request.listener().confirmed(in(LONG));
    assertThatThrownBy(() -> mutex.acquire(BRIEFLY)).isInstanceOf(MutexTimeoutException.class);
    backend.onRequest =
        backend.onRequest.andThen(
            request -> request.listener().unreachable(new IOException("no route")));
    assertThatThrownBy(() -> mutex.acquire(BRIEFLY))
        .hasMessage("Could not acquire lock \"a\": the script is unavailable: no route");
    backend.onRequest = request -> request.listener().confirmed(in(Duration.ZERO));
    assertThatThrownBy(() -> mutex.acquire(BRIEFLY)).isInstanceOf(MutexUnavailableException.class);
    assertThat(backend.requests).hasSize(4).allMatch(request -> request.ends().get() == 1);
  }

  @Test
  void aGrantThatJustMissesTheDeadlineDoesNotMakeAFreeLockBusy() throws Exception {
    Engine engine = new Engine(backend, new SystemThreads(Suspensions.SYSTEM));
    LockSpec lock = new LockSpec(List.of("a"), MutexOptions.defaults());
    Acquisition acquisition = Acquisition.start(engine, lock, false, LONG.toNanos(), null);
    Thread granting = new Thread(backend.next()::grant);
    synchronized (acquisition) {
      granting.start();
      await().until(() -> granting.getState() == Thread.State.BLOCKED);
      acquisition.expire();
    }
    assertThat(acquisition.outcome().get().type()).isEqualTo(MutexEvent.Type.GRANTED);
    engine.close();
  }

  @Test
  void aGrantThatHasLapsedIsGivenBackAndAskedForAgain() throws Exception {
    CompletableFuture<Hold> result = mutex.acquireAsync(LONG);
    Request stale = backend.next();
    stale.listener().granted(1, in(Duration.ZERO));
    Request fresh = backend.next();
    fresh.grant();
    assertThat(result.get().id()).isEqualTo(fresh.asked().id()).isNotEqualTo(stale.asked().id());
    assertThat(stale.ends()).hasValue(1);
  }

  @Test
  void losingAnEarlierNameOnTheWayGivesAllBack() throws Exception {
    CompletableFuture<Hold> result = client.allOf(List.of("b", "a")).acquireAsync(LONG);
    Request a = backend.next();
    a.grant();
    Request b = backend.next();
    a.listener().lost("its session expired");
    b.grant();
    assertThat(List.of(a, b)).allMatch(request -> request.ends().get() == 1);
    assertThat(result).isNotDone();

    backend.next().grant();
    backend.next().grant();
    assertThat(result.get().isValid()).isTrue();
  }

  @Test
  void aBackendThatThrowsIsUnavailable() {
    backend.onRequest =
        request -> {
          throw new IllegalStateException("the driver is broken");
        };
    assertThatThrownBy(mutex::acquire).isInstanceOf(MutexUnavailableException.class);
    assertThatThrownBy(() -> client.admin().list("", 1))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("the driver is broken");
    backend.inspection.cancel(false);
    assertThatThrownBy(() -> client.admin().inspect("a"))
        .isInstanceOf(MutexUnavailableException.class);
  }

  @Test
  void aWithdrawalThatThrowsStillLetsTheCallerGo() {
    backend.onEnd =
        () -> {
          throw new RejectedExecutionException("the driver has shut down");
        };
    assertThat(mutex.acquireAsync(BRIEFLY))
        .failsWithin(Duration.ofSeconds(20))
        .withThrowableThat()
        .withCauseInstanceOf(MutexUnavailableException.class);
  }

  /** A pool's thread that waits on a future runs the pool's other tasks meanwhile. */
  @Test
  void aWaitingPoolThreadLetsNoOtherTaskIntoItsLocks() throws Exception {
    ForkJoinPool pool = ForkJoinPool.commonPool();
    assertThat(pool.getParallelism()).isEqualTo(2);
    CountDownLatch over = new CountDownLatch(1);
    pool.submit(
        () -> {
          over.await(); // Keeps the other thread from stealing the task below.
          return null;
        });
    backend.onRequest = Request::grant;
    Lock lock = mutex.asLock();
    CompletableFuture<Boolean> intruded = new CompletableFuture<>();
    CompletableFuture<Boolean> intrudedUnderLock = new CompletableFuture<>();
    pool.submit(
        () -> {
          lock.lock();
          try {
            backend.onRequest = request -> request.listener().confirmed(in(LONG));
            Thread owner = Thread.currentThread();
            CompletableFuture.runAsync(
                () -> intruded.complete(owner.equals(Thread.currentThread()) && lock.tryLock()));
            client.mutex("b").tryAcquire(BRIEFLY);
            return intrudedUnderLock.complete(intruded.getNow(false));
          } finally {
            intruded.complete(false);
            lock.unlock();
          }
        });
    try {
      assertThat(intrudedUnderLock.get()).isFalse();
    } finally {
      over.countDown();
    }
  }
}
