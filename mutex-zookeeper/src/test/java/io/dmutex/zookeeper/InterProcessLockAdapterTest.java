package io.dmutex.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.apache.curator.framework.recipes.locks.InterProcessMultiLock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class InterProcessLockAdapterTest {
  @AutoClose final MutexClient client = MutexClient.connect("memory://" + UUID.randomUUID());
  final InterProcessLockAdapter lock = new InterProcessLockAdapter(client.mutex("a"));

  @Test
  void isHeldUntilEveryEntryIsReleased() throws Exception {
    lock.acquire();
    assertThat(lock.acquire(-1, null)).isTrue();
    assertThat(lock.hold().fencingToken()).isEqualTo(client.admin().inspect("a").get().token());
    lock.release();
    assertThat(client.mutex("a").tryAcquire()).isEmpty();
    assertThat(lock.isAcquiredInThisProcess()).isTrue();
    lock.release();
    assertThat(client.admin().inspect("a")).isEmpty();
    assertThat(lock.isAcquiredInThisProcess()).isFalse();
  }

  @Test
  void belongsToItsThread() throws Exception {
    lock.acquire();
    assertThatThrownBy(CompletableFuture.runAsync(lock::release)::join)
        .hasCauseInstanceOf(IllegalMonitorStateException.class);
    assertThat(lock.isAcquiredInThisProcess()).isTrue();
  }

  @Test
  void answersFalseWhenBusy() throws Exception {
    try (Hold other = client.mutex("a").acquire()) {
      assertThat(lock.acquire(20, MILLISECONDS)).isFalse();
      assertThat(lock.acquire(-1, MILLISECONDS)).isFalse();
    }
  }

  @Test
  void knowsWhenItIsLost() throws Exception {
    lock.acquire();
    client.admin().breakHold("a", lock.hold().id());
    await().until(() -> !lock.isAcquiredInThisProcess());
    assertThatThrownBy(lock::acquire).isInstanceOf(MutexLostException.class);
    assertThatThrownBy(lock::release).isInstanceOf(MutexLostException.class);
    assertThat(lock.acquire(0, MILLISECONDS)).isTrue();
  }

  @Test
  void servesCuratorsOwnMultiLock() throws Exception {
    InterProcessLock both =
        new InterProcessMultiLock(List.of(lock, new InterProcessLockAdapter(client.mutex("b"))));
    both.acquire();
    assertThat(client.admin().list("", 10)).hasSize(2);
    both.release();
    assertThat(client.admin().list("", 10)).isEmpty();
  }
}
