package io.dmutex.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Mutex;
import io.dmutex.internal.config.Timing;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A waiter is held back only behind another of its client's, and only for a moment. */
class GatheringTest {
  private static final Duration LONG = ScriptedBackend.LONG;

  final ManualThreads time = new ManualThreads();
  final ScriptedBackend backend = new ScriptedBackend(Timing.DEFAULT.withLease(LONG));

  @Test
  void furtherWaitersAreSentTogetherAfterTenMilliseconds() {
    Mutex mutex = mutex(true);
    mutex.acquireAsync(LONG);
    assertThat(backend.requests).hasSize(1);

    mutex.acquireAsync(LONG);
    time.advance(Duration.ofMillis(9));
    mutex.acquireAsync(LONG);
    assertThat(backend.requests).hasSize(1);

    time.advance(Duration.ofMillis(1));
    assertThat(backend.requests).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({"4, PT1H, 10", "16, PT1H, 40", "500, PT1H, 100", "16, PT0.2S, 20"})
  void aLongQueueGathersForLonger(int ahead, Duration maxWait, int millis) {
    Mutex mutex = mutex(true);
    for (int i = 0; i < ahead; i++) {
      mutex.acquireAsync(LONG);
    }
    time.advance(Duration.ofMillis(10));

    mutex.acquireAsync(maxWait);

    time.advance(Duration.ofMillis(millis - 1));
    assertThat(backend.requests).hasSize(ahead);
    time.advance(Duration.ofMillis(1));
    assertThat(backend.requests).hasSize(ahead + 1);
  }

  @Test
  void theyAreSentOnceTheWaiterAheadIsGranted() throws Exception {
    Mutex mutex = mutex(true);
    mutex.acquireAsync(LONG);
    mutex.acquireAsync(LONG);
    mutex.acquireAsync(LONG);

    backend.next().grant();

    assertThat(backend.requests).hasSize(2);
  }

  @Test
  void theyAreSentOnceTheWaiterAheadGivesUp() {
    Mutex mutex = mutex(true);
    var first = mutex.acquireAsync(LONG);
    mutex.acquireAsync(LONG);

    first.cancel(false);
    time.advance(Duration.ZERO);

    assertThat(backend.requests).hasSize(2);
  }

  @Test
  void aWaiterBehindOnlyTheHolderIsSentAtOnce() throws Exception {
    Mutex mutex = mutex(true);
    mutex.acquireAsync(LONG);
    backend.next().grant();

    mutex.acquireAsync(LONG);

    assertThat(backend.requests).hasSize(1);
  }

  @Test
  void aReaderEndsTheGatheringAndKeepsItsTurn() {
    Mutex mutex = mutex(true);
    mutex.acquireAsync(LONG);
    mutex.acquireAsync(LONG);

    mutex.shared().acquireAsync(LONG);

    assertThat(List.copyOf(backend.requests))
        .extracting(request -> request.asked().isExclusive())
        .containsExactly(true, true, false);
  }

  @Test
  void aShortWaitIsNotGathered() {
    Mutex mutex = mutex(true);
    mutex.acquireAsync(LONG);

    mutex.acquireAsync(Duration.ofMillis(50));

    assertThat(backend.requests).hasSize(2);
  }

  @Test
  void nobodyIsGatheredForABackendThatCannotPassALockOn() {
    Mutex mutex = mutex(false);
    mutex.acquireAsync(LONG);
    mutex.acquireAsync(LONG);

    assertThat(backend.requests).hasSize(2);
  }

  private Mutex mutex(boolean passesLocally) {
    backend.passesLocally = passesLocally;
    return new EngineClient(backend, time).mutex("a");
  }
}
