package io.dmutex.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.Revoker;
import org.junit.jupiter.api.Test;

class CuratorCoexistenceTest extends ZooKeeperTestBase {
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
