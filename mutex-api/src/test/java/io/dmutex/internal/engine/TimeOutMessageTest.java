package io.dmutex.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexTimeoutException;
import io.dmutex.internal.config.Timing;
import io.dmutex.spi.Holder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A time-out names the holder, at a bounded cost in time and requests. */
class TimeOutMessageTest {
  final ManualThreads time = new ManualThreads();
  final ScriptedBackend backend = new ScriptedBackend(Timing.DEFAULT);
  final MutexClient client = new EngineClient(backend, time);

  TimeOutMessageTest() {
    backend.onRequest = request -> request.listener().busy();
  }

  @Test
  void aPredecessorWithThisHostAndPidIsNotThisProcess() {
    Holder twin = Holder.thisProcess("job").on(new Thread("t\n1"));
    Instant since = Instant.now().minusSeconds(90);
    backend.inspection.complete(
        Optional.of(twin.describe("a", UUID.randomUUID().toString(), since, 1, 0)));

    assertThatThrownBy(() -> client.mutex("a").acquire(Duration.ZERO))
        .hasMessageContaining(
            "\"a\" is held by host", "thread \"t\\u000a1\", label \"job\", for 1m")
        .hasMessageNotContaining("this very process");
  }

  @Test
  void thisClientsOwnHoldIsNamedWithoutAsking() throws Exception {
    backend.onRequest = ScriptedBackend.Request::grant;
    try (Hold unused = client.mutex("a").acquire()) {
      backend.onRequest = request -> request.listener().busy();

      assertThatThrownBy(() -> client.mutex("a").acquire(Duration.ZERO))
          .hasMessageContaining("this very process");
      assertThat(backend.inspections).hasValue(0);
    }
  }

  @Test
  void anEmptyOptionalAsksNothing() {
    assertThat(client.mutex("a").tryAcquire()).isEmpty();
    assertThat(backend.inspections).hasValue(0);
  }

  @Test
  void aLookupThatFailsLeavesTheCallBusy() {
    backend.inspection.completeExceptionally(new IllegalStateException("no route"));

    assertThatThrownBy(() -> client.mutex("a").acquire(Duration.ZERO))
        .isInstanceOf(MutexTimeoutException.class)
        .hasMessage("Someone else has lock \"a\"");
  }

  @Test
  void manyCallsShareOneLookupAndDoNotWaitLongForIt() {
    List<CompletableFuture<Hold>> calls = failTogether(i -> "a");

    time.advance(Duration.ofNanos(Blockers.MAX_WAIT));

    assertThat(backend.inspections).hasValue(1);
    assertThat(calls)
        .allSatisfy(
            call ->
                assertThatThrownBy(() -> call.getNow(null))
                    .hasCauseInstanceOf(MutexTimeoutException.class));
  }

  @Test
  void lookupsAreLimitedHoweverFastTheyAreAnswered() {
    backend.inspection.complete(Optional.empty());

    failTogether(i -> "a");
    assertThat(backend.inspections).hasValue(Blockers.MAX_LOOKUPS_PER_NAME);
    failTogether(i -> "name-" + i);
    assertThat(backend.inspections).hasValue(Blockers.MAX_LOOKUPS);
    time.advance(Duration.ofSeconds(1));
    failTogether(i -> "a");
    assertThat(backend.inspections).hasValue(Blockers.MAX_LOOKUPS + Blockers.MAX_LOOKUPS_PER_NAME);
  }

  private List<CompletableFuture<Hold>> failTogether(IntFunction<String> names) {
    return IntStream.range(0, 500)
        .mapToObj(i -> client.mutex(names.apply(i)).acquireAsync(Duration.ZERO))
        .toList();
  }
}
