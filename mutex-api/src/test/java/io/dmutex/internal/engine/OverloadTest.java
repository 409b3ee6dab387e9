package io.dmutex.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.MutexTimeoutException;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.Timing;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Whatever its callers do, the engine gives the backend a bounded amount of work. */
class OverloadTest {
  private static final Duration LONG = ScriptedBackend.LONG;
  private static final Duration SOON = Duration.ofSeconds(20);

  final ScriptedBackend backend = new ScriptedBackend(Timing.DEFAULT.withLease(LONG));
  @AutoClose final MutexClient client = MutexClients.of(backend);

  @Test
  void requestsWaitTheirTurnWhileEarlierOnesAreUnanswered() throws Exception {
    List<CompletableFuture<Hold>> holds =
        IntStream.range(0, 5000).mapToObj(i -> client.mutex("n" + i).acquireAsync(LONG)).toList();
    assertThat(backend.requests).hasSize(2048);

    for (int i = 0; i < holds.size(); i++) {
      ScriptedBackend.Request request = backend.next();
      assertThat(request.asked().name()).isEqualTo("n" + i);
      request.grant();
    }

    assertThat(holds).allSatisfy(hold -> assertThat(hold).succeedsWithin(SOON));
  }

  @Test
  void aDeepQueueStaysInTheClientAndIsServedInOrder() throws Exception {
    backend.onRequest = request -> request.listener().confirmed(ScriptedBackend.in(LONG));
    List<CompletableFuture<Hold>> holds =
        IntStream.range(0, 3000).mapToObj(i -> client.mutex("a").acquireAsync(LONG)).toList();
    assertThat(backend.requests).hasSize(1024);

    for (CompletableFuture<Hold> hold : holds) {
      backend.next().grant();
      hold.get().close();
    }
  }

  @Test
  void shortWaitsBehindOthersHearBusyWithoutReachingTheBackend() throws Exception {
    backend.onRequest = request -> request.listener().confirmed(ScriptedBackend.in(LONG));
    for (int i = 0; i < 10; i++) {
      client.mutex("a").acquireAsync(LONG);
    }

    assertThat(client.mutex("a").tryAcquire(Duration.ofMillis(20))).isEmpty();

    assertThat(backend.requests).hasSize(10);
  }

  @Test
  void readersAreNotHeldBackLikeWritersSinceTheyEnterTogether() {
    for (int i = 0; i < 100; i++) {
      client.mutex("a").shared().acquireAsync(Duration.ofMillis(20));
    }

    assertThat(backend.requests).hasSize(100);
  }

  @Test
  void aPermitThatIsHeldDoesNotMakeAnUnansweredSemaphoreBusy() throws Exception {
    CompletableFuture<?> held = client.semaphore("a", 2).acquireAsync(LONG);
    backend.next().grant();
    held.get();
    for (int i = 0; i < 10; i++) {
      client.semaphore("a", 2).acquireAsync(LONG);
    }

    assertThatThrownBy(() -> client.semaphore("a", 2).tryAcquire(Duration.ofMillis(1)))
        .isInstanceOf(MutexUnavailableException.class);

    assertThat(backend.requests).as("the last was held back").hasSize(10);
  }

  @Test
  void aWaiterThatIsHeldBackHearsOfTheOutageAheadOfIt() {
    backend.onRequest = request -> request.listener().unreachable(new IOException("no route"));
    for (int i = 0; i < 10; i++) {
      client.mutex("a").acquireAsync(LONG);
    }

    assertThatThrownBy(() -> client.mutex("a").tryAcquire(Duration.ofMillis(20)))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("no route");
  }

  @Test
  void theBackendGetsNoMoreHoldsThanItCanRenew() throws Exception {
    backend.onRequest = ScriptedBackend.Request::grant;
    Hold first = client.mutex("first").acquire();
    for (int i = 1; i < 100_000; i++) {
      client.mutex("n" + i).acquire();
    }

    assertThatThrownBy(() -> client.mutex("one more").acquire())
        .hasMessageContaining("at most 100000");
    first.close();
    assertThat(client.mutex("one more").acquire().isValid()).isTrue();
  }

  @Test
  void aQueueWaitsWhileTheBackendIsFull() throws Exception {
    backend.onRequest = ScriptedBackend.Request::grant;
    Hold first = client.mutex("first").acquire();
    for (int i = 1; i < 100_000; i++) {
      client.mutex("n" + i).acquire();
    }
    List<CompletableFuture<Hold>> waiters =
        IntStream.range(0, 10).mapToObj(i -> client.mutex("first").acquireAsync(LONG)).toList();

    first.close();

    for (CompletableFuture<Hold> waiter : waiters) {
      waiter.get().close();
    }
  }

  @Test
  void listenersThatBlockDelayNoInterrupt() throws Exception {
    backend.onRequest = ScriptedBackend.Request::grant;
    CompletableFuture<Void> unblock = new CompletableFuture<>();
    try {
      for (int i = 0; i < 300; i++) {
        client.mutex("n" + i).acquire().onLost(loss -> unblock.join());
        backend.next().listener().lost("the test said so");
      }
      client.mutex("a", MutexOptions.defaults().withInterruptOnLoss(true)).acquire();

      backend.next().listener().lost("the test said so");

      assertThatThrownBy(() -> Thread.sleep(SOON.toMillis()))
          .isInstanceOf(InterruptedException.class);
    } finally {
      unblock.complete(null);
    }
  }

  @Test
  void callbacksThatBlockGetALimitedNumberOfThreadsAndDelayNoLoss() throws Exception {
    backend.onRequest = ScriptedBackend.Request::grant;
    Hold hold = client.mutex("held").acquire();
    CompletableFuture<Object> told = new CompletableFuture<>();
    hold.onLost(told::complete);
    Set<Thread> blocked = ConcurrentHashMap.newKeySet();
    CompletableFuture<Void> unblock = new CompletableFuture<>();
    try {
      for (int i = 0; i < 1000; i++) {
        client
            .mutex("n" + i)
            .callAsync(
                LONG,
                held -> {
                  blocked.add(Thread.currentThread());
                  unblock.join();
                  return unblock;
                });
      }
      await().atMost(SOON).until(() -> blocked.size() >= 256);

      backend.next().listener().lost("the test said so");

      assertThat(told).succeedsWithin(SOON);
      Thread.sleep(100);
      assertThat(blocked).hasSize(256);
    } finally {
      unblock.complete(null);
    }
  }

  @Test
  void callbacksThatAllWaitForFurtherLocksDoNotDeadlock() {
    backend.onRequest = ScriptedBackend.Request::grant;
    CompletableFuture<Void> allQueued = new CompletableFuture<>();
    List<CompletableFuture<Void>> calls = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      Mutex inner = client.mutex("inner" + i);
      calls.add(
          client
              .mutex("outer" + i)
              .callAsync(
                  LONG,
                  held -> {
                    allQueued.join();
                    inner.acquireAsync(LONG).thenApply(hold -> hold).join().releaseAsync().join();
                    inner.callAsync(LONG, hold -> allQueued).join();
                    return allQueued;
                  }));
    }

    allQueued.complete(null);

    assertThat(calls).allSatisfy(call -> assertThat(call).succeedsWithin(SOON));
  }

  @Test
  void aShortWaitRunsOnUntilTheBackendAnswers() throws Exception {
    ManualThreads time = new ManualThreads();
    MutexClient timed = new EngineClient(backend, time);
    CompletableFuture<Hold> free = timed.mutex("free").acquireAsync(Duration.ofMillis(1));
    CompletableFuture<Hold> taken = timed.mutex("taken").acquireAsync(Duration.ofMillis(1));
    time.advance(Duration.ofMillis(50));

    backend.next().grant();
    backend.next().listener().confirmed(ScriptedBackend.in(LONG));
    time.advance(Duration.ofNanos(Blockers.MAX_WAIT));

    assertThat(free).succeedsWithin(SOON);
    assertThat(taken)
        .failsWithin(SOON)
        .withThrowableThat()
        .withCauseInstanceOf(MutexTimeoutException.class);
  }

  @Test
  void allOfRefusesMoreNamesThanItsLimit() {
    List<String> names = IntStream.range(0, 1001).mapToObj(i -> "n" + i).toList();

    assertThatThrownBy(() -> client.allOf(names)).hasMessageContaining("at most 1000");
  }

  @Test
  void callbacksSeeTheApplicationEvenIfTheThreadThatMadeTheClientDidNot() throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader application = thread.getContextClassLoader();
    thread.setContextClassLoader(ClassLoader.getPlatformClassLoader());
    try (MutexClient blind = MutexClient.connect("memory://" + UUID.randomUUID())) {
      CompletableFuture<ClassLoader> seen =
          blind
              .mutex("a")
              .callAsync(
                  LONG,
                  held ->
                      CompletableFuture.completedFuture(
                          Thread.currentThread().getContextClassLoader()));
      assertThat(seen.get()).isEqualTo(MutexClient.class.getClassLoader());
    } finally {
      thread.setContextClassLoader(application);
    }
  }
}
