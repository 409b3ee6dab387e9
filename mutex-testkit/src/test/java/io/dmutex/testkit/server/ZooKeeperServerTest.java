package io.dmutex.testkit.server;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.UncheckedIOException;
import java.time.Duration;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ServerExtension.class)
class ZooKeeperServerTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  @Test
  void comesBackOnItsAddressWithOrWithoutData(@Dedicated ZooKeeperServer server) throws Exception {
    try (ZooKeeper client = connect(server, 30_000)) {
      assertThat(client.getChildren("/", false)).contains("dmutex%new");
      client.create("/kept", new byte[0], OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL);
      server.kill();
      assertThatThrownBy(() -> server.command("srvr")).isInstanceOf(UncheckedIOException.class);
      server.restart();
      await().atMost(TIMEOUT).ignoreExceptions().until(() -> client.exists("/kept", null) != null);
      client.create("/erased", new byte[0], OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
    }

    server.restartEmpty();

    try (ZooKeeper client = connect(server, 30_000)) {
      assertThat(client.getChildren("/", false)).containsExactly("zookeeper");
    }
  }

  @Test
  void grantsShortAndLongSessionsAsAsked(ZooKeeperServer server) throws Exception {
    for (int millis : new int[] {1_000, 60_000}) {
      try (ZooKeeper client = connect(server, millis)) {
        assertThat(client.getSessionTimeout()).isEqualTo(millis);
      }
    }
  }

  @Test
  void sweepsEmptyContainersLongBeforeTheUsualMinute(ZooKeeperServer server) throws Exception {
    try (ZooKeeper client = connect(server, 30_000)) {
      client.create("/swept", new byte[0], OPEN_ACL_UNSAFE, CreateMode.CONTAINER);
      client.delete(
          client.create("/swept/child", new byte[0], OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL), -1);
      await().atMost(TIMEOUT).until(() -> client.exists("/swept", null) == null);
    }
    assertThat(server.command("mntr")).contains("zk_znode_count");
  }

  private static ZooKeeper connect(ZooKeeperServer server, int sessionMillis) throws Exception {
    ZooKeeper client = new ZooKeeper(server.address(), sessionMillis, event -> {});
    await().atMost(TIMEOUT).until(() -> client.getState().isConnected());
    return client;
  }
}
