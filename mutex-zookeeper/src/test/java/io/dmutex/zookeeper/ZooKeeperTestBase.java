package io.dmutex.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.testkit.internal.ClientTestBase;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.ServerExtension;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.KeeperException;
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
