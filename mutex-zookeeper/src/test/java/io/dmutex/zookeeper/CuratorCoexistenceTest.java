package io.dmutex.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreMutex;
import org.apache.curator.framework.recipes.locks.Revoker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CuratorCoexistenceTest extends ZooKeeperTestBase {
  enum Recipe {
    READ_LOCK("InterProcessReadWriteLock"),
    WRITE_LOCK("InterProcessReadWriteLock"),
    SEMAPHORE_MUTEX("InterProcessSemaphoreMutex");

    final String className;

    Recipe(String className) {
      this.className = className;
    }

    InterProcessLock at(CuratorFramework curator, String path) {
      return switch (this) {
        case READ_LOCK -> new InterProcessReadWriteLock(curator, path).readLock();
        case WRITE_LOCK -> new InterProcessReadWriteLock(curator, path).writeLock();
        case SEMAPHORE_MUTEX -> new InterProcessSemaphoreMutex(curator, path);
      };
    }
  }

  private final String path = root + "/orders";

  @Test
  void curatorWaitsForOurHold() throws Exception {
    InterProcessMutex theirs = new InterProcessMutex(outsider(), path);
    Hold ours = client().mutex("orders").acquire(PATIENCE);

    assertThat(theirs.acquire(200, MILLISECONDS)).isFalse();
    ours.close();
    assertThat(theirs.acquire(PATIENCE.toSeconds(), SECONDS)).isTrue();
  }

  @Test
  void weWaitForCuratorsHoldAndNeverBreakIt() throws Exception {
    InterProcessMutex theirs = new InterProcessMutex(outsider(), path);
    theirs.acquire();
    MutexClient client = client();

    assertThat(client.mutex("orders").tryAcquire()).isEmpty();
    CompletableFuture<Hold> waiter = queue(client, "orders");
    MutexInfo info = client.admin().inspect("orders").orElseThrow();
    assertThat(info.isForeign()).isTrue();
    for (String node : children(path)) {
      assertThat(client.admin().breakHold("orders", node.substring(3, 39))).isFalse();
    }
    assertThat(waiter).isNotDone();

    theirs.release();
    assertThat(get(waiter).isValid()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void weRefuseWhileARecipeWithAnotherQueueHolds(Recipe recipe) throws Exception {
    MutexClient client = client();
    client.mutex("orders").acquire(PATIENCE).close();
    InterProcessLock theirs = recipe.at(outsider(), path);
    theirs.acquire();

    Mutex ours = client.mutex("orders");
    assertThatThrownBy(ours::tryAcquire)
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContainingAll(path, recipe.className, "dmutex lock");
    assertThatThrownBy(ours::acquire).hasMessageContaining(recipe.className);
    assertThat(client.admin().inspect("orders").orElseThrow().isForeign()).isTrue();
    assertThat(client.admin().list("", 10)).singleElement().matches(MutexInfo::isForeign);

    theirs.release();
    assertThat(client.admin().inspect("orders")).isEmpty();
    assertThat(ours.tryAcquire()).isPresent();
  }

  @ParameterizedTest
  @EnumSource(names = {"READ_LOCK", "WRITE_LOCK"})
  void theReadWriteLockWaitsForOurHolderAndItsWaiters(Recipe recipe) throws Exception {
    InterProcessLock theirs = recipe.at(outsider(), path);
    MutexClient client = client();
    Hold first = client.mutex("orders").acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(client(), "orders");
    assertThat(theirs.acquire(200, MILLISECONDS)).isFalse();
    FutureTask<Boolean> waiting =
        new FutureTask<>(() -> theirs.acquire(PATIENCE.toSeconds(), SECONDS));
    new Thread(waiting).start();
    await().until(() -> waiters(client, "orders") == 2);

    // It would wait for this one too, so this one must not wait for it.
    assertThatThrownBy(() -> client().mutex("orders").acquire(PATIENCE))
        .hasMessageContaining(recipe.className);
    first.close();
    Hold last = get(second);
    await().during(Duration.ofMillis(200)).until(() -> !waiting.isDone());
    last.close();

    assertThat(waiting.get()).isTrue();
  }

  @Test
  void aWriterThatBecameAReaderStillKeepsUsOut() throws Exception {
    InterProcessReadWriteLock theirs = new InterProcessReadWriteLock(outsider(), path);
    theirs.writeLock().acquire();
    theirs.readLock().acquire();
    theirs.writeLock().release();

    assertThatThrownBy(() -> client().mutex("orders").tryAcquire())
        .hasMessageContaining("InterProcessReadWriteLock");
  }

  /** The limit that remains: a semaphore looks at nothing but its own two nodes. */
  @Test
  void aSemaphoreThatComesSecondIgnoresUsButKeepsLaterAttemptsOut() throws Exception {
    Hold ours = client().mutex("orders").acquire(PATIENCE);

    assertThat(Recipe.SEMAPHORE_MUTEX.at(outsider(), path).acquire(5, SECONDS)).isTrue();

    assertThatThrownBy(() -> client().mutex("orders").acquire(PATIENCE))
        .hasMessageContaining("InterProcessSemaphoreMutex");
    ours.close();
    assertThat(client().admin().inspect("orders").orElseThrow().isForeign()).isTrue();
  }

  @Test
  void theMarkerIsNoContenderForALockOnTheRootsOwnPath() throws Exception {
    connect(server.uri() + path).mutex("a").acquire(PATIENCE).close();

    assertThat(client().admin().list("", 10)).isEmpty();
    client().mutex("orders").acquire(PATIENCE).close();
    assertThat(new InterProcessMutex(outsider(), path).acquire(5, SECONDS)).isTrue();
  }

  @Test
  void aWriteToALockNodeIsNeitherAGrantNorALoss() throws Exception {
    Hold hold = client().mutex("orders").acquire(PATIENCE);
    CompletableFuture<Hold> waiter = queue(client(), "orders");

    for (int round = 0; round < 3; round++) {
      for (String node : children(path)) {
        Revoker.attemptRevoke(outsider(), path + "/" + node);
      }
      await().during(Duration.ofMillis(100)).until(() -> hold.isValid() && !waiter.isDone());
    }

    hold.close();
    assertThat(get(waiter).fencingToken()).isGreaterThan(hold.fencingToken());
  }

  @Test
  void aMixedCrowdLosesNoUpdate() throws Exception {
    int rounds = 50;
    AtomicInteger counter = new AtomicInteger();
    Callable<Void> increment =
        () -> {
          int seen = counter.get();
          Thread.sleep(1);
          counter.set(seen + 1);
          return null;
        };
    List<Callable<Void>> workers = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Mutex ours = client().mutex("orders");
      InterProcessMutex theirs = new InterProcessMutex(outsider(), path);
      Callable<Void> ourWorker =
          () -> {
            for (int round = 0; round < rounds; round++) {
              ours.call(PATIENCE, hold -> increment.call());
            }
            return null;
          };
      workers.add(ourWorker);
      workers.add(ourWorker);
      workers.add(
          () -> {
            for (int round = 0; round < rounds; round++) {
              theirs.acquire();
              increment.call();
              theirs.release();
            }
            return null;
          });
    }

    ExecutorService pool = Executors.newCachedThreadPool();
    try {
      for (Future<Void> worker : pool.invokeAll(workers)) {
        worker.get();
      }
    } finally {
      pool.shutdownNow();
    }
    assertThat(counter).hasValue(workers.size() * rounds);
  }
}
