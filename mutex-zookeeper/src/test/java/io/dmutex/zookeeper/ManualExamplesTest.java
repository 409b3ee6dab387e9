package io.dmutex.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import java.time.Duration;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.junit.jupiter.api.Test;

/** The examples in docs/zookeeper.md. */
class ManualExamplesTest extends ZooKeeperTestBase {
  @Test
  void builder() throws Exception {
    String uri = server.uri() + root;

    MutexClient client =
        ZooKeeperMutexBuilder.fromUri(uri)
            .lease(Duration.ofSeconds(20))
            .timeout(Duration.ofSeconds(2))
            .build();

    assertThat(closing(client).mutex("orders").acquire(PATIENCE).remainingValidity())
        .isGreaterThan(Duration.ofSeconds(10));
  }

  @Test
  void besideCurator() throws Exception {
    CuratorFramework curator = outsider().usingNamespace(root.substring(1));

    MutexClient client = ZooKeeperMutexBuilder.borrow(curator).root("/locks").build();
    Mutex ours = client.mutex("orders");
    InterProcessMutex theirs = new InterProcessMutex(curator, "/locks/orders");

    closing(client);
    ours.acquire(PATIENCE);
    assertThat(theirs.acquire(100, MILLISECONDS)).isFalse();
  }
}
