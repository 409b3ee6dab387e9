package io.dmutex;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.StampedLock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

@SuppressWarnings("LockNotBeforeTry")
class LockBridgeTest {
  @AutoClose final MutexClient client = MutexClient.connect("memory://" + UUID.randomUUID());
  final Mutex ours = client.mutex("a");
  final ReentrantLock old = new ReentrantLock();
  final Lock bridge = LockBridge.of(old, ours);

  @Test
  void holdsBothUntilTheLastUnlock() {
    bridge.lock();
    assertThat(bridge.tryLock()).isTrue();
    bridge.unlock();
    assertThat(old.isLocked()).isTrue();
    assertThat(client.admin().inspect("a")).isPresent();
    bridge.unlock();
    assertThat(old.isLocked()).isFalse();
    assertThat(ours.tryAcquire()).isPresent();
  }

  @Test
  void asksForOursOnlyOnceItHasTheOld() throws Exception {
    old.lock();
    CompletableFuture<Void> waiter = CompletableFuture.runAsync(bridge::lock);
    await().until(old::hasQueuedThreads);
    assertThat(client.admin().inspect("a")).isEmpty();
    old.unlock();
    waiter.get();
    assertThat(client.admin().inspect("a")).isPresent();
  }

  @Test
  void givesTheOldBackWhenOursIsBusy() throws Exception {
    try (Hold other = ours.acquire()) {
      assertThat(bridge.tryLock()).isFalse();
      assertThat(bridge.tryLock(20, MILLISECONDS)).isFalse();
      assertThat(bridge.tryLock(Long.MIN_VALUE, MILLISECONDS)).isFalse();
      assertThat(old.isLocked()).isFalse();
    }
  }

  @Test
  void givesTheOldBackWhenInterrupted() throws Exception {
    try (Hold other = ours.acquire()) {
      FutureTask<Boolean> waiter = new FutureTask<>(() -> bridge.tryLock(60_000, MILLISECONDS));
      Thread thread = new Thread(waiter);
      thread.start();
      await().until(() -> client.admin().inspect("a").get().waiters() == 1);
      thread.interrupt();
      assertThatThrownBy(waiter::get).hasCauseInstanceOf(InterruptedException.class);
      assertThat(old.isLocked()).isFalse();
    }
  }

  @Test
  void releasesTheOldWhenOursWasLost() {
    bridge.lock();
    client.admin().breakHold("a", client.admin().inspect("a").get().holdId());
    assertThatThrownBy(bridge::unlock).isInstanceOf(MutexLostException.class);
    assertThat(old.isLocked()).isFalse();
  }

  @Test
  void aStrayUnlockCannotFreeAnOldLockThatHasNoOwner() {
    StampedLock ownerless = new StampedLock();
    ownerless.writeLock();
    assertThatThrownBy(LockBridge.of(ownerless.asWriteLock(), ours)::unlock)
        .isInstanceOf(IllegalMonitorStateException.class);
    assertThat(ownerless.isWriteLocked()).isTrue();
  }
}
