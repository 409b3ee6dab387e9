package io.dmutex.testkit.contract.internal.cases;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import io.dmutex.testkit.contract.internal.run.Task;
import java.time.Duration;
import java.util.List;

/** Bad URIs and arguments are refused at once, with the cause. */
final class Arguments {
  private Arguments() {}

  @Case
  static void anUnknownOptionNamesTheValidOnes(Scene s) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MutexClient.connect(s.uri() + "&leese=10s"))
        .withMessageContainingAll("leese", "lease", "timeout");
  }

  @Case
  static void aLeaseWithoutAUnitIsRefused(Scene s) {
    String uri = s.uri().replaceFirst("lease=\\w+", "LEASE=10");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MutexClient.connect(uri))
        .withMessageContainingAll("lease", "unit");
  }

  @Case
  static void badArgumentsAreRefused(Scene s) {
    Mutex mutex = s.a().mutex(s.name());
    Duration negative = Duration.ofMillis(-1);
    assertThatIllegalArgumentException().isThrownBy(() -> mutex.acquire(negative));
    assertThatIllegalArgumentException().isThrownBy(() -> mutex.tryAcquire(negative));
    assertThatIllegalArgumentException().isThrownBy(() -> mutex.acquireAsync(negative));
    assertThatIllegalArgumentException().isThrownBy(() -> s.a().allOf(List.of()));
    assertThatIllegalArgumentException().isThrownBy(() -> s.a().admin().list("", 0));
    s.assertFree(s.name());
  }

  @Case
  static void theLongestWaitDoesNotOverflow(Scene s) throws Exception {
    Hold holder = s.hold(s.a());
    Task<Hold> waiter =
        Task.call(() -> s.b().mutex(s.name()).acquire(Duration.ofSeconds(Long.MAX_VALUE)));
    s.awaitWaiters(s.name(), 1);
    holder.close();
    waiter.get().close();
  }
}
