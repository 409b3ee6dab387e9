package io.dmutex.internal.engine;

import static io.dmutex.internal.engine.ScriptedBackend.LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.concurrent.Failures;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.engine.ScriptedBackend.Request;
import io.dmutex.spi.Backend;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;

/** Isolated, because every client in the JVM hears of a lack of memory. */
@Isolated
@Timeout(60)
class RecoveryTest {
  private static final Timing TIMING = new Timing(Duration.ofMillis(100), Duration.ofSeconds(1));

  private final ScriptedBackend first = new ScriptedBackend(TIMING);
  private final ScriptedBackend fresh = new ScriptedBackend(TIMING);
  private final AtomicInteger opened = new AtomicInteger();
  private volatile int failedOpenings;
  private volatile Reference<?> canary = new WeakReference<>(this);

  @AutoClose final MutexClient client = new EngineClient(this::open, this::newCanary);

  @Test
  void aSilentBackendIsReplacedAndItsWaitersMove() throws Exception {
    fresh.onRequest = Request::grant;
    first.onEnd = CompletableFuture::new;
    CompletableFuture<Hold> waiter = client.mutex("a").acquireAsync(LONG);
    canary.clear();
    assertThat(waiter.get().isValid()).isTrue();
    assertThat(first.closed).isDone();
    assertThat(opened).hasValue(2);
  }

  @Test
  void aBackendThatGrantsButNeverRenewsIsReplaced() throws Exception {
    first.onRequest =
        request -> request.listener().granted(7, ScriptedBackend.in(Duration.ofMillis(50)));
    canary.clear();
    first.closed.get();
    fresh.onRequest = Request::grant;
    assertThat(client.mutex("a").acquire(LONG).isValid()).isTrue();
  }

  @Test
  void openingIsRepeatedUntilItWorks() throws Exception {
    failedOpenings = 1;
    fresh.onRequest = Request::grant;
    canary.clear();
    assertThat(client.mutex("a").acquire(LONG).isValid()).isTrue();
    assertThat(opened).hasValue(3);
  }

  @Test
  void aBackendIsKeptForAsLongAsItHasAValidHold() throws Exception {
    CompletableFuture<Hold> asked = client.mutex("a").acquireAsync(LONG);
    first.next().grant();
    Hold hold = asked.get();
    canary.clear();
    for (int failedProbes = 0; failedProbes < 3; failedProbes++) {
      first.next().ended().get();
    }
    assertThat(hold.isValid()).isTrue();
    assertThat(first.closed).isNotDone();
    hold.close();
    first.closed.get();
  }

  @Test
  void aBackendThatWorksIsKeptWithItsWaiters() throws Exception {
    CompletableFuture<Hold> waiter = client.mutex("a").acquireAsync(LONG);
    Request place = first.next();
    place.listener().confirmed(ScriptedBackend.in(LONG));
    first.onRequest = Request::grant;
    for (int shortages = 0; shortages < 3; shortages++) {
      canary.clear();
      first.next().ended().get();
    }
    place.grant();
    assertThat(waiter.get().isValid()).isTrue();
    assertThat(opened).hasValue(1);
  }

  @Test
  void waitersAskAgainIfATaskRanOutOfMemory() throws Exception {
    CompletableFuture<Hold> waiter = client.mutex("a").acquireAsync(LONG);
    first.next().listener().confirmed(ScriptedBackend.in(LONG));
    first.onRequest = Request::grant;
    Failures.note(new OutOfMemoryError());
    assertThat(waiter.get().isValid()).isTrue();
    assertThat(opened).hasValue(1);
  }

  @Test
  void aCallerThatLeftWithAnErrorDoesNotKeepItsLock() throws Exception {
    first.onRequest = Request::grant;
    Engine engine = ((EngineAdmin) client.admin()).engine();
    LockSpec lock = new LockSpec(List.of("a"), MutexOptions.defaults());
    Acquisition call =
        Acquisition.start(engine, lock, true, LONG.toNanos(), Thread.currentThread());
    assertThat(call.isHolding()).isTrue();
    assertThat(call.orphan(new OutOfMemoryError())).isNotNull();
    first.next().ended().get();
    assertThat(call.isHolding()).isFalse();
  }

  @Test
  void closingDoesNotWaitForEverOnABackendThatRanOutOfMemory() {
    CompletableFuture<Boolean> never = new CompletableFuture<>();
    first.onRequest = Request::grant;
    first.onClose = never::join;
    canary.clear();
    try {
      client.close();
      assertThat(first.closed).isDone();
    } finally {
      never.complete(true);
    }
  }

  private Backend open() {
    int earlier = opened.getAndIncrement();
    if (earlier > 0 && earlier <= failedOpenings) {
      throw new MutexUnavailableException("The port is taken");
    }
    return earlier == 0 ? first : fresh;
  }

  private Reference<?> newCanary() {
    canary = new WeakReference<>(this);
    return canary;
  }
}
