package io.dmutex.internal.engine;

import static io.dmutex.internal.engine.ScriptedBackend.LONG;
import static io.dmutex.internal.engine.ScriptedBackend.in;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.engine.ScriptedBackend.Request;
import io.dmutex.spi.Attempt;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A hold's life from its grant: lapse, loss, release and shutdown. */
class HoldTest {
  private static final Duration SOON = Duration.ofSeconds(20);
  private static final MutexOptions KEPT = MutexOptions.defaults().withMinHold(LONG);

  ScriptedBackend backend = granting(Timing.DEFAULT.withTimeout(Duration.ofMillis(100)));

  /** The deadline falls before the engine's first look at its holds, or many looks later. */
  @ParameterizedTest
  @CsvSource({"PT1H, PT0.5S", "PT0.1S, PT0.5S"})
  void aHolderThatNeverAsksIsToldOfItsLapse(Duration lease, Duration validity) throws Exception {
    backend = new ScriptedBackend(Timing.DEFAULT.withLease(lease));
    backend.onRequest = request -> request.listener().granted(1, in(validity));
    try (MutexClient client = MutexClients.of(backend)) {
      Hold hold = client.mutex("a").acquire();
      CompletableFuture<Long> toldAt = new CompletableFuture<>();
      hold.onLost(loss -> toldAt.complete(System.nanoTime()));
      Request request = backend.requests.stream().reduce((earlier, last) -> last).orElseThrow();
      request.listener().confirmed(in(validity.plusMillis(100)));

      assertThat(toldAt).succeedsWithin(SOON);
      request.listener().confirmed(in(LONG));
      assertThat(hold.isValid()).isFalse();
      assertThat(request.ended()).succeedsWithin(SOON);
    }
  }

  @Test
  void aMaximumHoldEndsOnTimeUnderALongLease() throws Exception {
    backend = granting(Timing.DEFAULT.withLease(LONG));
    ManualThreads threads = new ManualThreads();
    try (MutexClient client = new EngineClient(backend, threads)) {
      client.mutex("a", MutexOptions.defaults().withMaxHold(Duration.ofMillis(50))).acquire();
      Request request = backend.next();
      threads.advance(Duration.ofMillis(49));
      assertThat(request.ended()).isNotDone();
      threads.advance(Duration.ofMillis(1));
      assertThat(request.ended()).isDone();
    }
  }

  /** A borrowed ZooKeeper client learns its session's length only from the server. */
  @Test
  void validityIsShownUpToALeaseThatChangedAfterConnecting() throws Exception {
    try (MutexClient client = new EngineClient(backend)) {
      backend.timing = backend.timing.withLease(Duration.ofSeconds(60));
      assertThat(client.mutex("a").acquire().remainingValidity()).hasSeconds(60);
    }
  }

  @Test
  void aListenerThatNeverReturnsDoesNotKeepTheLock() throws Exception {
    backend = granting(Timing.DEFAULT.withLease(Duration.ofSeconds(1)));
    CompletableFuture<Boolean> gate = new CompletableFuture<>();
    try (MutexClient client = MutexClients.of(backend)) {
      client.mutex("a").acquire().onLost(loss -> gate.join());
      Request request = backend.next();
      request.listener().lost("its key vanished");
      assertThat(request.ended()).succeedsWithin(SOON);
      gate.complete(true);
    }
  }

  @Test
  void aReleaseThatFindsTheLockGoneThrowsOnce() throws Exception {
    backend.onEnd = () -> CompletableFuture.completedFuture(Attempt.Ending.WAS_LOST);
    try (MutexClient client = MutexClients.of(backend)) {
      Hold hold = client.mutex("a").acquire();
      assertThatThrownBy(hold::close)
          .isInstanceOf(MutexLostException.class)
          .hasMessageContaining("already gone");
      hold.close();
      assertThat(backend.next().ends()).hasValue(1);
    }
  }

  @Test
  void aReleaseThatIsNeverAnsweredIsNoError() throws Exception {
    backend.onEnd = CompletableFuture::new;
    try (MutexClient client = MutexClients.of(backend)) {
      client.mutex("a").acquire().close();
      assertThat(client.mutex("b").acquire().releaseAsync()).succeedsWithin(SOON);
    }
  }

  @Test
  void theBackendKeepsAMinimumHoldUnlessNoCallerSawTheGrant() throws Exception {
    MutexClient client = MutexClients.of(backend);
    client.mutex("closed", KEPT).acquire().close();
    assertThat(backend.next().ended()).isCompletedWithValue(true);

    client.mutex("lost", KEPT).acquire();
    Request lost = backend.next();
    lost.listener().lost("its session expired");
    assertThat(lost.ended()).succeedsWithin(SOON).isEqualTo(true);

    ((HoldHandle) client.mutex("unseen", KEPT).acquire()).hold.discard();
    assertThat(backend.next().ended()).isCompletedWithValue(false);

    client.mutex("open", KEPT).acquire();
    assertThat(closing(client)).succeedsWithin(SOON);
    assertThat(backend.next().ended()).isCompletedWithValue(true);
  }

  @Test
  void aReentryThatFailsLeavesNoMinimumOnTheNamesThatItAdded() throws Exception {
    try (MutexClient client = MutexClients.of(backend)) {
      client.mutex("a").asLock().lockInterruptibly();
      Request outer = backend.next();
      backend.onRequest =
          inner -> {
            outer.listener().lost("its session expired");
            inner.grant();
          };

      assertThatThrownBy(() -> client.allOf(List.of("a", "b"), KEPT).call(SOON, Hold::id))
          .isInstanceOf(MutexLostException.class);

      assertThat(backend.next().ended()).isCompletedWithValue(false);
    }
  }

  @Test
  void aLossListenerMayCloseTheClient() throws Exception {
    MutexClient client = MutexClients.of(backend);
    CompletableFuture<Boolean> closed = new CompletableFuture<>();
    client
        .mutex("a")
        .acquire()
        .onLost(
            loss -> {
              client.close();
              closed.complete(true);
            });
    backend.next().listener().lost("its session expired");
    assertThat(closed).succeedsWithin(SOON);
  }

  private static ScriptedBackend granting(Timing timing) {
    ScriptedBackend backend = new ScriptedBackend(timing);
    backend.onRequest = Request::grant;
    return backend;
  }

  private static CompletableFuture<Void> closing(MutexClient client) {
    return CompletableFuture.runAsync(client::close, task -> new Thread(task).start());
  }
}
