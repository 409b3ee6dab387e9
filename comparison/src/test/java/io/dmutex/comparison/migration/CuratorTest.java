package io.dmutex.comparison.migration;

import static io.dmutex.comparison.migration.Fleet.assertExcludeEachOther;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dmutex.MutexClient;
import io.dmutex.testkit.server.ZooKeeperServer;
import io.dmutex.zookeeper.InterProcessLockAdapter;
import io.dmutex.zookeeper.ZooKeeperMutexBuilder;
import java.util.List;
import java.util.function.Supplier;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.apache.curator.framework.recipes.locks.InterProcessMultiLock;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreMutex;
import org.apache.curator.retry.RetryOneTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class CuratorTest {
  static Fleet.Version using(InterProcessLock lock) {
    return new Fleet.Version() {
      @Override
      public AutoCloseable tryLock() throws Exception {
        return lock.acquire(0, SECONDS) ? lock::release : null;
      }

      @Override
      public AutoCloseable lock() throws Exception {
        lock.acquire();
        return lock::release;
      }
    };
  }

  @Test
  void theSameCallingCodeRunsOnEitherLock() throws Exception {
    try (ZooKeeperServer server = ZooKeeperServer.startLocal();
        CuratorFramework curator =
            CuratorFrameworkFactory.builder()
                .connectString(server.address())
                .namespace("shop")
                .retryPolicy(new RetryOneTime(10))
                .build()) {
      curator.start();
      InterProcessLock before = new InterProcessMutex(curator, "/locks/orders/42");

      MutexClient client = ZooKeeperMutexBuilder.borrow(curator).root("/locks/orders").build();
      InterProcessLock after = new InterProcessLockAdapter(client.mutex("42"));

      try (client;
          MutexClient byUri =
              MutexClient.connect(server.uri() + "/shop/locks/orders?timeout=60s")) {
        assertExcludeEachOther(using(before), using(after));
        assertExcludeEachOther(using(before), Fleet.using(byUri.mutex("42").asLock()));
      }
    }
  }

  @Test
  void aMultiLockBridgesFromARecipeWithAnotherQueue() throws Exception {
    try (ZooKeeperServer server = ZooKeeperServer.startLocal();
        CuratorFramework curator =
            CuratorFrameworkFactory.newClient(server.address(), new RetryOneTime(10));
        MutexClient client = MutexClient.connect(server.uri() + "?timeout=60s")) {
      curator.start();
      List<Supplier<InterProcessLock>> recipes =
          List.of(
              () -> new InterProcessSemaphoreMutex(curator, "/semaphores/42"),
              () -> new InterProcessReadWriteLock(curator, "/read-write/42").writeLock());

      for (Supplier<InterProcessLock> recipe : recipes) {
        InterProcessLock theirs = recipe.get();
        InterProcessLock ours = new InterProcessLockAdapter(client.mutex("42"));
        InterProcessLock both = new InterProcessMultiLock(List.of(theirs, ours));
        assertExcludeEachOther(using(recipe.get()), using(both));
        assertExcludeEachOther(using(both), Fleet.using(client.mutex("42").asLock()));
      }
    }
  }
}
