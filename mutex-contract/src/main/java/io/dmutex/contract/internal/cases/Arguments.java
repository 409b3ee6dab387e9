package io.dmutex.contract.internal.cases;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import io.dmutex.contract.internal.run.Task;
import java.time.Duration;
import java.util.List;

/** Bad URIs and arguments are refused at once, with the cause. */
final class Arguments {
  private Arguments() {}

  @Case
  static void anUnknownOptionNamesTheValidOnes(CaseContext ctx) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MutexClient.connect(ctx.uri() + "&leese=10s"))
        .withMessageContainingAll("leese", "lease", "timeout");
  }

  @Case
  static void aLeaseWithoutAUnitIsRefused(CaseContext ctx) {
    String uri = ctx.uri().replaceFirst("lease=\\w+", "LEASE=10");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MutexClient.connect(uri))
        .withMessageContainingAll("lease", "unit");
  }

  @Case
  static void badArgumentsAreRefused(CaseContext ctx) {
    Mutex mutex = ctx.a().mutex(ctx.name());
    Duration negative = Duration.ofMillis(-1);
    assertThatIllegalArgumentException().isThrownBy(() -> mutex.acquire(negative));
    assertThatIllegalArgumentException().isThrownBy(() -> mutex.tryAcquire(negative));
    assertThatIllegalArgumentException().isThrownBy(() -> mutex.acquireAsync(negative));
    assertThatIllegalArgumentException().isThrownBy(() -> ctx.a().allOf(List.of()));
    assertThatIllegalArgumentException().isThrownBy(() -> ctx.a().admin().list("", 0));
    ctx.assertFree(ctx.name());
  }

  @Case
  static void theLongestWaitDoesNotOverflow(CaseContext ctx) throws Exception {
    Hold holder = ctx.hold(ctx.a());
    Task<Hold> waiter =
        Task.call(() -> ctx.b().mutex(ctx.name()).acquire(Duration.ofSeconds(Long.MAX_VALUE)));
    ctx.awaitWaiters(ctx.name(), 1);
    holder.close();
    waiter.get().close();
  }
}
