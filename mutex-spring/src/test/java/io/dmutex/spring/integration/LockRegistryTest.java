package io.dmutex.spring.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.integration.support.locks.DistributedLock;
import org.springframework.integration.support.locks.LockRegistry;

@SuppressWarnings({"LockNotBeforeTry", "unchecked"})
class LockRegistryTest {
  @AutoClose final MutexClient client = MutexClient.connect("memory://" + UUID.randomUUID());
  final LockRegistry<DistributedLock> typed = new DistributedMutexLockRegistry(client);
  final List<LockRegistry<?>> both = List.of(typed, new MutexLockRegistry(client));

  @Test
  void aLockIsReentrantWhicheverObjectItComesFrom() {
    for (LockRegistry<?> registry : both) {
      registry.obtain("a").lock();
      assertThat(registry.obtain("a").tryLock()).isTrue();
      registry.obtain("a").unlock();
      assertThat(client.admin().inspect("a")).isPresent();
      registry.obtain("a").unlock();
      assertThat(client.admin().inspect("a")).isEmpty();
    }
  }

  @Test
  void executeLockedRunsOnlyWithTheLock() throws Exception {
    client.mutex("busy").acquire();
    for (LockRegistry<?> registry : both) {
      assertThat(registry.executeLocked("a", () -> client.admin().inspect("a").isPresent()))
          .isTrue();
      assertThatThrownBy(() -> registry.executeLocked("busy", Duration.ofMillis(5), () -> "ran"))
          .isInstanceOf(TimeoutException.class);
      assertThatThrownBy(() -> registry.obtain(1)).isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void aThreadMayLockAgainOnceItsTimeToLiveIsOver() throws Exception {
    for (int round = 0; round < 2; round++) {
      assertThat(typed.obtain("a").tryLock(Duration.ofMinutes(1), Duration.ofMillis(20))).isTrue();
      awaitEndOf("a");
    }
    typed.obtain("a").lock();
    typed.obtain("a").unlock();
    assertThat(client.admin().inspect("a")).isEmpty();
  }

  @Test
  void aLockThatWasLostBeforeItsTimeCannotBeEnteredAgain() {
    DistributedLock lock = typed.obtain("a");
    lock.lock(Duration.ofHours(1));
    client.admin().breakHold("a", client.admin().inspect("a").orElseThrow().holdId());
    assertThatThrownBy(lock::tryLock).isInstanceOf(MutexLostException.class);
  }

  @Test
  void expiredLocksThatAreNeverUnlockedDoNotPileUp() throws Exception {
    typed.obtain("first").lock(Duration.ofMillis(20));
    awaitEndOf("first");
    for (int i = 0; i < 1_000; i++) {
      typed.obtain("later-" + i).lock(Duration.ofHours(1));
    }
    assertThat(client.mutex("first").currentHold()).isEmpty();
    assertThat(client.mutex("later-0").isHeldByCurrentThread()).isTrue();
  }

  @Test
  void aTimeToLiveEndsTheHold() throws Exception {
    DistributedLock lock = typed.obtain("a");
    assertThat(lock.tryLock(Duration.ZERO, Duration.ofMillis(20))).isTrue();
    client.mutex("a").callAsync(Duration.ofMinutes(1), CompletableFuture::completedFuture).join();
    assertThatThrownBy(lock::unlock).isInstanceOf(MutexLostException.class);
  }

  private void awaitEndOf(String name) throws InterruptedException {
    while (client.admin().inspect(name).isPresent()) {
      Thread.sleep(5);
    }
  }
}
