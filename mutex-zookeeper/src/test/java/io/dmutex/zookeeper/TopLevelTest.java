package io.dmutex.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Locks whose root is "/", beside the server's and other software's nodes. */
class TopLevelTest extends ZooKeeperTestBase {
  private final String name = root.substring(1);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLockAtTheTopSharesCuratorsQueue(boolean borrowed) throws Exception {
    MutexClient client =
        borrowed ? closing(ZooKeeperMutexBuilder.borrow(outsider()).root("/").build()) : atTheTop();
    InterProcessMutex theirs = new InterProcessMutex(outsider(), "/" + name);

    theirs.acquire();
    CompletableFuture<Hold> ours = queue(client, name);
    assertThat(ours).isNotDone();
    theirs.release();
    get(ours);
    assertThat(theirs.acquire(100, TimeUnit.MILLISECONDS)).isFalse();
    get(ours).close();
    assertThat(theirs.acquire(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
  }

  @Test
  void theServersOwnNodeIsNoLock() throws Exception {
    assertThatThrownBy(() -> atTheTop().mutex("zookeeper").acquire(PATIENCE))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("keeps its own nodes");
    assertThat(children("/zookeeper")).containsExactlyInAnyOrder("config", "quota");
  }

  @Test
  void listPassesOverOtherSoftwaresNodes() throws Exception {
    outsider().create().creatingParentsIfNeeded().forPath(root + "-brokers/0");
    outsider().create().withACL(everyone(ZooDefs.Perms.CREATE)).forPath(root + "-secret");
    outsider().create().forPath(root + "-secret/key");
    new InterProcessMutex(outsider(), root + "-theirs").acquire();
    MutexClient client = atTheTop();
    client.mutex(name).acquire(PATIENCE);

    assertThat(client.admin().list(name, 10))
        .map(MutexInfo::name)
        .containsExactly(name, name + "-theirs");
  }

  private MutexClient atTheTop() {
    return connect(server.uri() + "/%2F");
  }
}
