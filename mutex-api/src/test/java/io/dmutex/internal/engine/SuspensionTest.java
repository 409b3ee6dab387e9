package io.dmutex.internal.engine;

import static io.dmutex.internal.engine.ScriptedBackend.in;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.internal.concurrent.Clock;
import io.dmutex.internal.concurrent.Suspensions;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.engine.ScriptedBackend.Request;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** To a process, a suspension is a wall clock that has run on while the monotonic one has not. */
class SuspensionTest {
  private static final Duration LEASE = ofMinutes(60);
  private static final Duration VALIDITY = ofMinutes(50);
  private static final Duration SOON = Duration.ofSeconds(20);

  final AtomicLong gapMillis = new AtomicLong();
  final ScriptedBackend backend = new ScriptedBackend(Timing.DEFAULT.withLease(LEASE));

  @AutoClose
  final MutexClient client =
      new EngineClient(
          backend,
          new SystemThreads(
              new Suspensions(Clock.SYSTEM, () -> System.currentTimeMillis() + gapMillis.get())));

  @Test
  void aHolderThatSleptPastItsLeaseWakesUpInvalid() throws Exception {
    Hold hold = hold();
    suspend(LEASE);
    assertThat(hold.isValid()).isFalse();
  }

  @Test
  void aHolderThatNeverAsksIsToldOnWaking() throws Exception {
    CompletableFuture<Object> told = new CompletableFuture<>();
    hold().onLost(told::complete);
    suspend(LEASE);
    assertThat(told).succeedsWithin(SOON);
  }

  @Test
  void aShortSuspensionCountsUntilARequestFromAfterItIsConfirmed() throws Exception {
    Hold hold = hold();
    Request request = backend.next();
    long sentBefore = in(VALIDITY.plusMinutes(1));
    suspend(ofMinutes(20));
    assertThat(hold.remainingValidity()).isBetween(ofMinutes(29), ofMinutes(31));

    request.listener().confirmed(sentBefore);
    assertThat(hold.remainingValidity()).isBetween(ofMinutes(30), ofMinutes(32));

    request.listener().confirmed(in(LEASE.plusSeconds(1)));
    assertThat(hold.remainingValidity()).isGreaterThan(VALIDITY);
  }

  @Test
  void aGrantThatWaitedInTheSocketMeanwhileIsNotTaken() throws Exception {
    CompletableFuture<Hold> grant = client.mutex("a").acquireAsync(LEASE);
    Request stale = backend.next();
    long sentBefore = in(VALIDITY);
    suspend(LEASE);
    stale.listener().granted(1, sentBefore);

    assertThat(stale.ended()).succeedsWithin(SOON);
    backend.next().listener().granted(2, in(VALIDITY));
    assertThat(grant.get().fencingToken()).isEqualTo(2);
  }

  @Test
  void aClockThatIsSetBackLengthensNothingAndHidesNoSuspension() throws Exception {
    Hold hold = hold();
    suspend(Duration.ofDays(-1));
    assertThat(hold.remainingValidity()).isBetween(ofMinutes(49), VALIDITY);
    suspend(LEASE);
    assertThat(hold.isValid()).isFalse();
  }

  private Hold hold() throws InterruptedException {
    backend.onRequest = request -> request.listener().granted(1, in(VALIDITY));
    return client.mutex("a").acquire();
  }

  private void suspend(Duration time) {
    gapMillis.addAndGet(time.toMillis());
  }
}
