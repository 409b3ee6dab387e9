package io.dmutex.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.ServerExtension;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** Gives each test a root of its own on the shared server. */
@ExtendWith(ServerExtension.class)
abstract class ZooKeeperTestBase extends ClientTestBase {
  final String root = "/test-" + UUID.randomUUID().toString().substring(0, 8);
  ZooKeeperServer server;

  private CuratorFramework outsider;

  @BeforeEach
  final void useServer(ZooKeeperServer shared) {
    server = shared;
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

  /** Joins a queue as another process would, and returns the node's path. */
  final String createSequential(String prefix, String data) throws Exception {
    return outsider()
        .create()
        .creatingParentContainersIfNeeded()
        .withMode(CreateMode.EPHEMERAL_SEQUENTIAL)
        .forPath(prefix, data.getBytes(UTF_8));
  }

  /** Returns the root's children, without the marker's two nodes. */
  final List<String> lockNodes() throws Exception {
    return children(root).stream().filter(name -> !name.startsWith("dmutex%marker")).toList();
  }

  static List<ACL> everyone(int permissions) {
    // ZooKeeper asks the list whether it contains null, which List.of refuses to answer.
    return new ArrayList<>(List.of(new ACL(permissions, ZooDefs.Ids.ANYONE_ID_UNSAFE)));
  }

  /** Queues a waiter of any form behind a holder, and returns once the server counts it. */
  static CompletableFuture<Hold> queue(MutexClient client, Form form, String name) {
    int before = waiters(client, name);
    CompletableFuture<Hold> waiter = form.of(client, name).acquireAsync(PATIENCE.multipliedBy(2));
    await().until(() -> waiters(client, name) > before);
    return waiter;
  }

  /**
   * Waits until a client has acted on all that the server has done so far. Answers keep their
   * order, and this takes more round trips than a waiter's preparations.
   */
  static void awaitAnswers(MutexClient client) {
    client.admin().inspect("a");
    client.admin().inspect("a");
  }

  /** Has a client begin a new session, while the server keeps the old one. */
  static void giveUpSession(CuratorFramework curator, FaultProxy proxy) throws Exception {
    proxy.refuse();
    ZooKeeper old = curator.getZookeeperClient().getZooKeeper();
    old.getTestable().injectSessionExpiration();
    await().until(() -> !curator.getZookeeperClient().getZooKeeper().equals(old));
    proxy.heal();
  }

  /** Completes when a loss listener has ended that takes longer than a successor needs. */
  static CompletableFuture<Throwable> slowListenerOf(Hold hold) {
    CompletableFuture<Throwable> told = new CompletableFuture<>();
    hold.onLost(
        loss -> {
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
          told.complete(loss);
        });
    return told;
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
