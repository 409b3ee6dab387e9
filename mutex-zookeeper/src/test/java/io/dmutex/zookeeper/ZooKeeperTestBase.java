package io.dmutex.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.ServerExtension;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.KeeperException;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** Gives each test a root of its own on the shared server, and closes what the test opened. */
@ExtendWith(ServerExtension.class)
abstract class ZooKeeperTestBase {
  /** For what must happen: long enough for a loaded machine. */
  static final Duration PATIENCE = Duration.ofSeconds(30);

  final String root = "/test-" + UUID.randomUUID().toString().substring(0, 8);
  ZooKeeperServer server;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private CuratorFramework outsider;

  @BeforeEach
  final void useServer(ZooKeeperServer shared) {
    server = shared;
  }

  @AfterEach
  final void closeWhatWasOpened() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  static ConditionFactory await() {
    return Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .atMost(PATIENCE);
  }

  static <T> T get(CompletableFuture<T> future) throws Exception {
    return future.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  /** Queues a waiter, and returns once the server counts it. */
  static CompletableFuture<Hold> queue(MutexClient client, String name) {
    int before = waiters(client, name);
    CompletableFuture<Hold> waiter = client.mutex(name).acquireAsync(PATIENCE.multipliedBy(2));
    await().until(() -> waiters(client, name) > before);
    return waiter;
  }

  static int waiters(MutexClient client, String name) {
    return client.admin().inspect(name).map(MutexInfo::waiters).orElseThrow();
  }

  final <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  final MutexClient connect(String uri) {
    return closing(MutexClient.connect(uri));
  }

  final MutexClient client() {
    return connect(server.uri() + root);
  }

  final MutexClient client(FaultProxy proxy, String lease) {
    return connect(server.uri(proxy) + root + "?lease=" + lease);
  }

  final FaultProxy proxy() {
    return closing(server.newProxy());
  }

  final CuratorFrameworkFactory.Builder curatorAt(String address) {
    return CuratorFrameworkFactory.builder()
        .connectString(address)
        .ensembleTracker(false)
        .retryPolicy(new RetryOneTime(100));
  }

  final CuratorFramework started(CuratorFrameworkFactory.Builder builder)
      throws InterruptedException {
    CuratorFramework curator = closing(builder.build());
    curator.start();
    assertThat(curator.blockUntilConnected((int) PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    return curator;
  }

  /** Returns a plain client, for looking at and changing nodes from outside. */
  final CuratorFramework outsider() throws InterruptedException {
    if (outsider == null) {
      outsider = started(curatorAt(server.address()));
    }
    return outsider;
  }

  final List<String> children(String path) throws Exception {
    try {
      return outsider().getChildren().forPath(path);
    } catch (KeeperException.NoNodeException swept) {
      return List.of();
    }
  }

  /** Returns the path of the node that a hold rests on. */
  final String nodeOf(Hold hold, String lockPath) throws Exception {
    return lockPath
        + "/"
        + children(lockPath).stream()
            .filter(node -> node.contains(hold.id()))
            .findFirst()
            .orElseThrow();
  }
}
