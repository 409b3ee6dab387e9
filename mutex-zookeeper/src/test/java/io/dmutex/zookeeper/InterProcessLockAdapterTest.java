package io.dmutex.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.apache.curator.framework.recipes.locks.InterProcessMultiLock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InterProcessLockAdapterTest {
  @AutoClose final MutexClient client = MutexClient.connect("memory://" + UUID.randomUUID());
  final InterProcessLockAdapter lock = new InterProcessLockAdapter(client.mutex("a"));

  @Test
  void isHeldUntilEveryEntryIsReleased() throws Exception {
    lock.acquire();
    assertThat(lock.acquire(-1, null)).isTrue();
    assertThat(lock.hold().fencingToken()).isEqualTo(client.admin().inspect("a").get().token());
    lock.release();
    assertThat(client.admin().inspect("a")).isPresent();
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

  @ParameterizedTest
  @ValueSource(strings = {"ACL", "ALC", "CAL", "CLA", "LAC", "LCA", "AAA"})
  void adaptersCallAndAsLockReenterEachOtherInAnyOrder(String forms) throws Exception {
    List<Long> tokens = new ArrayList<>();

    enter(forms, tokens);

    assertThat(tokens).hasSize(3).containsOnly(tokens.get(0));
    assertThat(client.admin().inspect("a")).isEmpty();
  }

  @Test
  void cannotReleaseWhatCallHasEntered() throws Exception {
    client
        .mutex("a")
        .call(
            Duration.ZERO,
            hold -> {
              assertThatThrownBy(lock::release).isInstanceOf(IllegalMonitorStateException.class);
              return assertThat(hold.isValid()).isTrue();
            });
  }

  @Test
  void anInterruptFailsOnlyTheFirstEntry() throws Exception {
    Thread.currentThread().interrupt();
    assertThatThrownBy(lock::acquire).isInstanceOf(InterruptedException.class);
    lock.acquire();
    Thread.currentThread().interrupt();
    lock.acquire();
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void otherThreadsSeeThatItIsAcquiredButHaveNoHold() throws Exception {
    lock.acquire();
    assertThat(CompletableFuture.supplyAsync(lock::isAcquiredInThisProcess).join()).isTrue();
    assertThatThrownBy(CompletableFuture.supplyAsync(lock::hold)::join)
        .hasCauseInstanceOf(IllegalMonitorStateException.class);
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

  /** Nests the forms: A is a new adapter, C is {@code call} and L is {@code asLock()}. */
  private Void enter(String forms, List<Long> tokens) throws Exception {
    Mutex mutex = client.mutex("a");
    if (forms.startsWith("A")) {
      InterProcessLockAdapter adapter = new InterProcessLockAdapter(mutex);
      assertThat(adapter.acquire(0, MILLISECONDS)).isTrue();
      inside(adapter.hold(), forms, tokens);
      adapter.release();
    } else if (forms.startsWith("L")) {
      assertThat(mutex.asLock().tryLock()).isTrue();
      inside(mutex.currentHold().orElseThrow(), forms, tokens);
      mutex.asLock().unlock();
    } else if (forms.startsWith("C")) {
      mutex.call(Duration.ZERO, hold -> inside(hold, forms, tokens));
    }
    return null;
  }

  private Void inside(Hold hold, String forms, List<Long> tokens) throws Exception {
    tokens.add(hold.fencingToken());
    enter(forms.substring(1), tokens);
    assertThat(client.admin().inspect("a").orElseThrow().holdId()).isEqualTo(hold.id());
    return null;
  }
}
