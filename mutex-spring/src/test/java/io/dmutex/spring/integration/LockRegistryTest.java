package io.dmutex.spring.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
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
      assertThat(client.mutex("a").tryAcquire()).isEmpty();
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
  void aTimeToLiveEndsTheHold() throws Exception {
    DistributedLock lock = typed.obtain("a");
    assertThat(lock.tryLock(Duration.ZERO, Duration.ofMillis(20))).isTrue();
    client.mutex("a").acquire();
    assertThatThrownBy(lock::unlock).isInstanceOf(MutexLostException.class);
  }
}
