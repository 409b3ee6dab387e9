package io.dmutex.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import io.dmutex.spi.Holder;
import io.dmutex.spi.Limits;
import io.dmutex.spi.LockRequest;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Traffic;
import io.dmutex.testkit.server.Dedicated;
import io.dmutex.testkit.server.ZooKeeperServer;
import io.dmutex.zookeeper.internal.format.NodeName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.client.ZKClientConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What keeps an ensemble from growing, or from being harmed by one client. */
class LimitsTest extends ZooKeeperTestBase {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLocksNodeMayHaveNoDataOrAsMuchAsTheServerTakes(boolean borrowed) throws Exception {
    String full = root + "/full";
    outsider().create().creatingParentsIfNeeded().forPath(root + "/none", null);
    outsider().create().forPath(full);
    // A write of this just fits into a packet, and a reply with it does not.
    int length = ZKClientConfig.CLIENT_MAX_PACKET_LENGTH_DEFAULT - full.length() - 20;
    outsider().setData().forPath(full, new byte[length]);
    FaultProxy proxy = proxy();
    MutexClient client =
        borrowed
            ? closing(
                ZooKeeperMutexBuilder.borrow(started(curatorAt(proxy.address())))
                    .root(root)
                    .build())
            : client(proxy, "1m");
    client.mutex("none").acquire(PATIENCE);
    Traffic before = proxy.traffic();

    assertThat(client.mutex("full").acquire(PATIENCE).isValid()).isTrue();

    assertThat(proxy.traffic().since(before).connections()).isZero();
  }

  @Test
  void aSessionIsRefusedBeforeItsPathsPassAMegabyte() throws Exception {
    // Two lock clients on one Curator client share its session, and so its limit.
    CuratorFramework curator = started(curatorAt(server.address()));
    ZooKeeperMutexBuilder builder =
        ZooKeeperMutexBuilder.borrow(curator).root(root).timeout(PATIENCE);
    List<MutexClient> clients = List.of(closing(builder.build()), closing(builder.build()));
    List<Hold> holds = new ArrayList<>();

    Throwable refusal =
        catchThrowable(
            () -> {
              for (int i = 0; i < 1_000; i++) {
                holds.add(clients.get(i % 2).mutex("/".repeat(500) + i).acquire(PATIENCE));
              }
            });

    assertThat(refusal)
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("too many locks");
    List<String> paths = curator.getZookeeperClient().getZooKeeper().getEphemerals();
    assertThat(paths.stream().mapToInt(path -> 4 + path.length()).sum())
        .isBetween(990_000, 1_000_000);
    assertThat(holds).allMatch(Hold::isValid);
    holds.get(0).close();
    assertThat(clients.get(1).mutex("room again").tryAcquire()).isPresent();
  }

  @Test
  void aQueueTooLongToListIsRefusedWithoutBreakingTheConnection(@Dedicated ZooKeeperServer own)
      throws Exception {
    FaultProxy proxy = closing(own.newProxy());
    CuratorFramework curator = started(curatorAt(proxy.address()));
    MutexClient client = closing(ZooKeeperMutexBuilder.borrow(curator).timeout(PATIENCE).build());
    Hold hold = client.mutex("a").acquire(PATIENCE);
    CuratorFramework crowd = started(curatorAt(own.address()));
    CuratorOp join =
        crowd
            .transactionOp()
            .create()
            .withMode(CreateMode.PERSISTENT_SEQUENTIAL)
            .forPath("/dmutex/a/_c_" + UUID.randomUUID() + "-lock-");
    for (int thousands = 0; thousands < 19; thousands++) {
      crowd.transaction().forOperations(Collections.nCopies(1_000, join));
    }

    assertThatThrownBy(() -> client.mutex("a").acquire(PATIENCE))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("the limit is 12000");
    assertThatThrownBy(() -> client.mutex("a").shared().acquire(PATIENCE))
        .hasMessageContaining("the limit is 12000");
    assertThatThrownBy(() -> client.admin().inspect("a"))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("19001 children");
    assertThat(hold.isValid()).isTrue();
    assertThat(proxy.traffic().connections()).isEqualTo(1);
  }

  @Test
  void aQueueOfTheLongestNamesCanBeListedByAnyClient() {
    String id = UUID.randomUUID().toString();
    LockRequest longest =
        new LockRequest("a", id, Holder.thisProcess(""), true, 0, Limits.MAX_PERMITS, 1);
    int bytesEach = 4 + NodeName.prefixFor(longest).length() + NodeName.SEQUENCE_LENGTH;

    assertThat(100 + bytesEach * NodeName.MAX_LISTABLE)
        .isLessThan(ZKClientConfig.CLIENT_MAX_PACKET_LENGTH_DEFAULT);
  }

  @Test
  void aListingMayTakeLongerThanTheTimeout() throws Exception {
    client().mutex("z").acquire(PATIENCE);
    List<CuratorOp> freeNames = new ArrayList<>();
    for (int i = 0; i < 3_200; i++) {
      freeNames.add(outsider().transactionOp().create().forPath(root + "/a" + i, null));
    }
    outsider().transaction().forOperations(freeNames);
    FaultProxy network = proxy();
    MutexClient client = connect(server.uri(network) + root, "lease=1m", "timeout=3s");
    client.mutex("connected").acquire(PATIENCE).close();

    // Fifty steps of two round trips at this rate take twice the time-out.
    network.delay(Direction.TO_SERVER, Duration.ofMillis(60));

    assertThat(client.admin().list("", 10)).extracting(MutexInfo::name).containsExactly("z");
  }

  @Test
  void oneClientsReadersHaveAConstantCostEach() throws Exception {
    Form.SHARED.of(client(), "a").acquire(PATIENCE);
    FaultProxy proxy = proxy();
    Mutex reader = Form.SHARED.of(client(proxy, "10m"), "a");

    for (int i = 0; i < 600; i++) {
      reader.acquire(PATIENCE);
    }

    // A listing for each would come to some 22 kB a reader.
    assertThat(proxy.traffic().bytesToClient() / 600).isLessThan(2_000);
  }

  @Test
  void aReleaseDoesNotWaitBehindABurstOfAttempts() throws Exception {
    FaultProxy proxy = proxy();
    MutexClient client = client(proxy, "10m");
    Hold hold = client.mutex("a").acquire(PATIENCE);
    queue(client(), "a"); // Keeps the lock's node from being swept.

    proxy.stall();
    // On one name they would be gathered first, and the last attempt would pass them.
    IntStream.range(0, 500).forEach(i -> client.mutex("b" + i).acquireAsync(PATIENCE));
    CompletableFuture<Hold> endOfBurst = client.mutex("c").acquireAsync(PATIENCE);
    CompletableFuture<Void> released = hold.releaseAsync();
    proxy.heal();

    get(released);
    long lastCreatedAt = get(endOfBurst).fencingToken();
    long releasedAt = outsider().checkExists().forPath(root + "/a").getPzxid();
    assertThat(releasedAt).isGreaterThan(hold.fencingToken()).isLessThan(lastCreatedAt);
  }

  @Test
  void usedNamesLeaveNoNodeAndNoWatch(@Dedicated ZooKeeperServer own) throws Exception {
    MutexClient one = connect(own.uri());
    MutexClient other = connect(own.uri());
    Hold staysHeld = one.mutex("held").acquire(PATIENCE);
    long firstToken = 0;
    for (int i = 0; i < 200; i++) {
      try (Hold hold = one.mutex("name-" + i).acquire(PATIENCE)) {
        firstToken = i == 0 ? hold.fencingToken() : firstToken;
        assertThat(other.mutex("name-" + i).tryAcquire()).isEmpty();
      }
    }
    // Each client also watches the marker.
    CompletableFuture<Hold> waiter = queue(other, "held");
    await().until(() -> own.command("wchs").contains("Total watches:5"));
    waiter.cancel(false);
    await().until(() -> own.command("wchs").contains("Total watches:3"));
    staysHeld.close();

    CuratorFramework admin = started(curatorAt(own.address()));
    await().until(() -> admin.getChildren().forPath("/dmutex").size() == 2);
    assertThat(admin.getChildren().forPath("/dmutex")).allMatch(it -> it.contains("%marker"));
    assertThat(own.command("wchs")).contains("Total watches:2");
    assertThat(other.mutex("name-0").acquire(PATIENCE).fencingToken()).isGreaterThan(firstToken);
  }

  @Test
  void oneClientsWaitersAreServedInOrderAtAConstantCostEach() throws Exception {
    FaultProxy proxy = proxy();
    Mutex mutex = client(proxy, "10m").mutex("a");
    Hold first = client().mutex("a").acquire(PATIENCE);
    List<CompletableFuture<Hold>> waiters =
        IntStream.range(0, 1_000)
            .mapToObj(i -> mutex.acquireAsync(PATIENCE.multipliedBy(2)))
            .toList();

    first.close();
    for (CompletableFuture<Hold> waiter : waiters) {
      get(waiter).close();
    }

    // A listing for each would come to some 30 kB a waiter.
    assertThat(proxy.traffic().bytesToClient() / waiters.size()).isLessThan(2_000);
  }
}
