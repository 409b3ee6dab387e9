package io.dmutex.testkit.fake;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.MutexTimeoutException;
import io.dmutex.MutexUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class FakeLocksTest {
  private static final Duration BRIEFLY = Duration.ofMillis(20);
  private static final Duration LONG = Duration.ofMinutes(5);

  @AutoClose final FakeLocks locks = FakeLocks.create();
  final Mutex orders = locks.client().mutex("orders");

  @Test
  void aLostHoldIsInvalidItsListenerIsToldAndTheLockIsFree() throws Exception {
    Hold hold = orders.acquire();
    CompletableFuture<MutexLostException> told = new CompletableFuture<>();
    hold.onLost(told::complete);

    locks.lose("orders");

    assertThat(hold.isValid()).isFalse();
    assertThat(told.get()).hasMessageContaining("the test said so");
    assertThat(locks.isHeld("orders")).isFalse();
    assertThat(locks.holdElsewhere("orders").fencingToken()).isGreaterThan(hold.fencingToken());
    assertThatThrownBy(hold::close).isInstanceOf(MutexLostException.class);
    assertThat(locks.isHeld("orders")).isTrue();
  }

  @Test
  void aLockCanBeLostFromUnderACallThatIsInterruptedForIt() {
    Mutex interrupting =
        locks.client().mutex("orders", MutexOptions.defaults().withInterruptOnLoss(true));
    assertThatThrownBy(
            () ->
                interrupting.call(
                    LONG,
                    hold -> {
                      locks.lose("orders");
                      SECONDS.sleep(50);
                      return null;
                    }))
        .isInstanceOf(InterruptedException.class)
        .satisfies(e -> assertThat(e.getSuppressed()[0]).isInstanceOf(MutexLostException.class));
  }

  @Test
  void losingOneNameOfSeveralServesItsWaiter() throws Exception {
    Hold both = locks.client().allOf(List.of("orders", "stock")).acquire();
    CompletableFuture<Hold> next = orders.acquireAsync(LONG);
    locks.lose("stock");
    assertThat(next.get().isValid()).isTrue();
    assertThat(both.isValid()).isFalse();
  }

  @Test
  void aLockThatIsOnlyKeptForItsMinimumHoldCanBeLostToo() throws Exception {
    MutexOptions kept = MutexOptions.defaults().withMinHold(Duration.ofSeconds(50));
    locks.client().mutex("orders", kept).acquire().close();
    assertThat(locks.isHeld("orders")).isTrue();
    locks.lose("orders");
    assertThat(locks.isHeld("orders")).isFalse();
  }

  @Test
  void someoneElsesHoldIsBusyUntilItIsClosed() throws Exception {
    Hold other = locks.holdElsewhere("orders");
    assertThat(orders.tryAcquire()).isEmpty();
    assertThatThrownBy(() -> orders.acquire(BRIEFLY)).isInstanceOf(MutexTimeoutException.class);
    CompletableFuture<Hold> next = orders.acquireAsync(LONG);
    other.close();
    assertThat(next.get().fencingToken()).isGreaterThan(other.fencingToken());
  }

  @Test
  void anOutageIsUnavailableAndNeverBusy() {
    locks.holdElsewhere("orders");
    CompletableFuture<Hold> queuedBefore = orders.acquireAsync(Duration.ofSeconds(1));
    locks.goDown();
    assertThatThrownBy(orders::tryAcquire)
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("the test took it down");
    assertThatThrownBy(() -> orders.acquire(BRIEFLY)).isInstanceOf(MutexUnavailableException.class);
    assertThatThrownBy(() -> locks.client().admin().inspect("orders"))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("the test took it down");
    assertThatThrownBy(queuedBefore::join).hasCauseInstanceOf(MutexUnavailableException.class);

    locks.comeBack();
    assertThat(locks.client().admin().inspect("orders").orElseThrow().waiters()).isZero();
  }

  @Test
  void holdsAndPlacesOutlastAnOutageAndReleasesWaitForItsEnd() throws Exception {
    Hold hold = orders.acquire();
    CompletableFuture<Hold> before = orders.acquireAsync(LONG);
    locks.goDown();
    CompletableFuture<Hold> during = orders.acquireAsync(LONG);
    hold.ensureValid();
    hold.close();
    assertThat(locks.isHeld("orders")).isTrue();
    assertThat(before).isNotDone();

    locks.comeBack();
    before.get().close();
    assertThat(during.get().fencingToken()).isGreaterThan(before.get().fencingToken());
  }

  @Test
  void aWaitThatEndsAfterTheOutageIsBusyAgain() {
    locks.holdElsewhere("orders");
    CompletableFuture<Hold> waiter = orders.acquireAsync(Duration.ofSeconds(1));
    locks.goDown();
    locks.comeBack();
    assertThatThrownBy(waiter::join).hasCauseInstanceOf(MutexTimeoutException.class);
  }

  @Test
  void aLockCanBeLostDuringAnOutage() throws Exception {
    Hold hold = orders.acquire();
    locks.goDown();
    locks.lose("orders");
    assertThat(hold.isValid()).isFalse();
    locks.comeBack();
    assertThat(orders.tryAcquire()).isPresent();
  }

  @Test
  void aScriptThatMakesNoSenseIsRefused() throws Exception {
    assertThatIllegalStateException().isThrownBy(() -> locks.lose("orders"));
    orders.acquire();
    assertThatIllegalStateException().isThrownBy(() -> locks.holdElsewhere("orders"));
    assertThatIllegalArgumentException().isThrownBy(() -> locks.lose(""));
  }

  @Test
  void clientsOfItsUriShareItsLocksAndNoOtherFakes() throws Exception {
    try (FakeLocks other = FakeLocks.create();
        MutexClient own = MutexClient.connect(locks.uri() + "?lease=3s")) {
      Hold hold = own.mutex("orders").acquire();
      assertThat(orders.tryAcquire()).isEmpty();
      assertThat(other.isHeld("orders")).isFalse();
      locks.lose("orders");
      assertThat(hold.isValid()).isFalse();
    }
    locks.close();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MutexClient.connect(locks.uri()))
        .withMessageContaining("FakeLocks.uri()");
  }
}
