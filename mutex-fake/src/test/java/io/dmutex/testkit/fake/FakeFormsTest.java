package io.dmutex.testkit.fake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.dmutex.Hold;
import io.dmutex.Leadership;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Shared holds, permits, leaders and minimum holds. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FakeFormsTest {
  private static final Duration LONG = Duration.ofMinutes(5);
  private static final MutexOptions KEPT = MutexOptions.defaults().withMinHold(LONG);

  @AutoClose final FakeLocks locks = FakeLocks.create();
  final Mutex orders = locks.client().mutex("orders");
  final BlockingQueue<Hold> terms = new LinkedBlockingQueue<>();

  void work(Hold term) throws InterruptedException {
    terms.add(term);
    Thread.sleep(Long.MAX_VALUE);
  }

  @Test
  void aReaderElsewhereAdmitsReadersAndNoWriter() {
    Hold other = locks.holdSharedElsewhere("orders");
    orders.shared().tryAcquire().orElseThrow().close();
    assertThat(orders.tryAcquire()).isEmpty();
    other.close();
    assertThat(orders.tryAcquire()).isPresent();
    assertThatIllegalStateException().isThrownBy(() -> locks.holdSharedElsewhere("orders"));
  }

  @Test
  void permitsHeldElsewhereAreMissingHere() {
    Mutex permit = locks.client().semaphore("partner", 2);
    Hold other = locks.holdPermitElsewhere("partner", 2);
    assertThat(permit.tryAcquire()).isPresent();
    assertThat(permit.tryAcquire()).isEmpty();
    assertThatIllegalStateException().isThrownBy(() -> locks.holdPermitElsewhere("partner", 2));
    other.close();
    assertThat(permit.tryAcquire()).isPresent();
  }

  @Test
  void everyHolderLosesTheLockWithItsMinimumAndTheWaiterKeepsIt() throws Exception {
    Mutex reader = locks.client().mutex("orders", KEPT).shared();
    List<Hold> readers =
        List.of(reader.acquire(), reader.acquire(), locks.holdSharedElsewhere("orders"));
    CompletableFuture<Hold> writer = orders.acquireAsync(LONG);
    locks.lose("orders");
    assertThat(readers).noneMatch(Hold::isValid);
    assertThat(writer.get().isValid()).isTrue();
  }

  @Test
  void aMinimumHoldOutlivesItsClientAndNoCloseWaitsForIt() throws Exception {
    try (MutexClient replica = MutexClient.connect(locks.uri())) {
      replica.mutex("orders", KEPT).acquire().close();
    }
    assertThat(orders.tryAcquire()).isEmpty();
    locks.client().mutex("stock", KEPT).acquire();
    locks.close();
  }

  @Test
  void aReleaseDuringAnOutageKeepsItsMinimum() throws Exception {
    Hold hold = locks.client().mutex("orders", KEPT).acquire();
    locks.goDown();
    hold.close();
    locks.comeBack();
    assertThat(orders.tryAcquire()).isEmpty();
  }

  @Test
  void aLeaderThatLosesItsLockBeginsANewTerm() throws Exception {
    try (Leadership leadership = orders.lead(this::work)) {
      Hold first = terms.take();
      locks.lose("orders");
      assertThat(first.isValid()).isFalse();
      assertThat(terms.take().fencingToken()).isGreaterThan(first.fencingToken());
    }
    assertThat(locks.isHeld("orders")).isFalse();
  }

  @Test
  void aLeaderStaysOutAfterATakeoverUntilThatEnds() throws Exception {
    try (Leadership leadership = orders.lead(this::work)) {
      terms.take();
      Hold other = locks.takeOver("orders");
      assertThat(leadership.isLeader()).isFalse();
      other.close();
      assertThat(terms.take().fencingToken()).isGreaterThan(other.fencingToken());
    }
  }

  @Test
  void aTakeoverCannotPassAWaiter() throws Exception {
    Hold hold = orders.acquire();
    CompletableFuture<Hold> waiter = orders.acquireAsync(LONG);
    assertThatIllegalStateException().isThrownBy(() -> locks.takeOver("orders"));
    assertThat(hold.isValid()).isTrue();
    assertThat(waiter).isNotDone();
  }

  @Test
  void aLeadersWorkCanLoseItsOwnLockWithoutWaitingForItself() throws Exception {
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    try (MutexClient patient = MutexClient.connect(locks.uri() + "?lease=5m")) {
      patient
          .mutex("orders")
          .lead(
              term -> {
                if (!interrupted.isDone()) {
                  locks.lose("orders");
                  interrupted.complete(Thread.interrupted() && !term.isValid());
                }
              });
      assertThat(interrupted.get()).isTrue();
    }
  }

  @Test
  void nobodyLeadsBetweenALossInAnOutageAndItsEnd() throws Exception {
    try (Leadership leadership = orders.lead(this::work)) {
      terms.take();
      locks.goDown();
      assertThat(leadership.isLeader()).isTrue();
      locks.lose("orders");
      assertThat(leadership.isLeader()).isFalse();
      locks.comeBack();
      assertThat(terms.take().isValid()).isTrue();
    }
  }
}
