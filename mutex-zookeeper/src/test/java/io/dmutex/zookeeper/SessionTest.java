package io.dmutex.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.Dedicated;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sessions that expire or change, and requests whose outcome is unknown. */
class SessionTest extends ZooKeeperTestBase {
  private final String path = root + "/a";

  @Test
  void aHolderThatIsCutOffIsToldFirstAndNeverRevives() throws Exception {
    FaultProxy proxy = proxy();
    MutexClient cutOff = client(proxy, "3s");
    Hold hold = cutOff.mutex("a").acquire(PATIENCE);
    AtomicInteger told = new AtomicInteger();
    hold.onLost(loss -> told.incrementAndGet());
    CompletableFuture<Hold> next = queue(client(), "a");
    CompletableFuture<Boolean> overlapped =
        next.thenApply(granted -> hold.isValid() || told.get() == 0);

    proxy.cut();
    assertThat(get(overlapped)).isFalse();
    proxy.heal();

    assertThat(cutOff.mutex("b").acquire(PATIENCE).isValid()).isTrue();
    assertThat(hold.isValid()).isFalse();
    assertThat(told).hasValue(1);
    assertThatThrownBy(hold::close).isInstanceOf(MutexLostException.class);
    assertThat(client().admin().inspect("a").orElseThrow().holdId()).isEqualTo(get(next).id());
  }

  @Test
  void aWaiterWhoseSessionExpiresQueuesAgainAtTheBack() throws Exception {
    MutexClient healthy = client();
    Hold hold = healthy.mutex("a").acquire(PATIENCE);
    FaultProxy proxy = proxy();
    CompletableFuture<Hold> expired = queue(client(proxy, "2s"), "a");
    CompletableFuture<Hold> third = queue(client(), "a");

    proxy.cut();
    await().until(() -> waiters(healthy, "a") == 1);
    hold.close();
    Hold thirdHold = get(third);
    proxy.heal();
    await().until(() -> waiters(healthy, "a") == 1);

    assertThat(expired).isNotDone();
    thirdHold.close();
    assertThat(get(expired).fencingToken()).isGreaterThan(thirdHold.fencingToken());
  }

  @Test
  void aNewSessionDoesNotAdoptTheOldSessionsNode() throws Exception {
    FaultProxy proxy = proxy();
    CuratorFramework curator = started(curatorAt(proxy.address()).sessionTimeoutMs(600_000));
    MutexClient client = closing(ZooKeeperMutexBuilder.borrow(curator).root(root).build());
    CompletableFuture<Hold> attempt = attemptWithoutAReply(client, proxy);
    String oldNode = path + "/" + children(path).get(0);

    giveUpSession(curator, proxy);

    await().until(() -> children(path).size() == 2);
    await().during(Duration.ofMillis(300)).until(() -> !attempt.isDone());
    outsider().delete().forPath(oldNode);
    Stat node = outsider().checkExists().forPath(nodeOf(get(attempt), path));
    assertThat(node.getEphemeralOwner())
        .isEqualTo(curator.getZookeeperClient().getZooKeeper().getSessionId());
  }

  @Test
  void aCreateWhoseReplyIsLostLeavesOneNodeAndItsToken() throws Exception {
    FaultProxy proxy = proxy();
    MutexClient client = client(proxy, "10m");
    CompletableFuture<Hold> attempt = attemptWithoutAReply(client, proxy);
    List<String> created = children(path);

    proxy.refuse();
    proxy.heal();

    Hold hold = get(attempt);
    assertThat(children(path)).isEqualTo(created);
    assertThat(hold.fencingToken())
        .isEqualTo(outsider().checkExists().forPath(nodeOf(hold, path)).getCzxid());
  }

  @Test
  void anAttemptCancelledWhileItsCreateIsUnknownLeavesNoNode() throws Exception {
    FaultProxy proxy = proxy();
    MutexClient client = client(proxy, "10m");
    CompletableFuture<Hold> attempt = attemptWithoutAReply(client, proxy);

    proxy.refuse();
    attempt.cancel(false);
    proxy.heal();

    await().until(() -> children(path).isEmpty());
  }

  @Test
  void aReleaseDuringAnOutageIsSentWhenItEnds() throws Exception {
    FaultProxy proxy = proxy();
    Hold hold = client(proxy, "10m").mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> next = queue(client(), "a");

    proxy.refuse();
    CompletableFuture<Void> released = hold.releaseAsync();
    proxy.heal();

    get(released);
    assertThat(get(next).isValid()).isTrue();
  }

  @Test
  void aWaiterWhosePredecessorWithdrawsWaitsOnForTheHolder() throws Exception {
    Hold hold = client().mutex("a").acquire(PATIENCE);
    List<CompletableFuture<Hold>> between = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      between.add(queue(client(), "a"));
    }
    MutexClient lastClient = client();
    CompletableFuture<Hold> last = queue(lastClient, "a");

    for (int i = between.size() - 1; i >= 0; i--) {
      between.get(i).cancel(false);
    }

    await()
        .during(Duration.ofMillis(300))
        .until(() -> waiters(lastClient, "a") == 1 && !last.isDone());
    hold.close();
    assertThat(get(last).isValid()).isTrue();
  }

  @Test
  void aWaiterWhoseNodeWasDeletedIsNotGrantedOnIt() throws Exception {
    Hold hold = client().mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> deleted = queue(client(), "a");
    String node =
        children(path).stream().filter(name -> !name.contains(hold.id())).findAny().orElseThrow();
    CompletableFuture<Hold> third = queue(client(), "a");

    outsider()
        .transaction()
        .forOperations(
            outsider().transactionOp().delete().forPath(path + "/" + node),
            outsider().transactionOp().delete().forPath(nodeOf(hold, path)));

    Hold thirdHold = get(third);
    await().during(Duration.ofMillis(300)).until(() -> !deleted.isDone());
    await().until(() -> !hold.isValid());
    thirdHold.close();
    assertThat(get(deleted).fencingToken()).isGreaterThan(thirdHold.fencingToken());
  }

  @Test
  void validityFollowsTheLeaseThatTheServerGranted() throws Exception {
    MutexClient client = connect(server.uri() + root + "?lease=10h");

    assertThat(client.mutex("a").acquire(PATIENCE).remainingValidity())
        .isLessThan(Duration.ofMinutes(10));
  }

  @Test
  void aHoldDoesNotOutlastALeaseThatAReconnectShortened(@TempDir Path folder) throws Exception {
    BareServer own = closing(new BareServer(folder));
    FaultProxy proxy = closing(FaultProxy.to(BareServer.HOST, own.port()));
    own.internals().setMaxSessionTimeout(600_000);
    MutexClient client = connect("zookeeper://" + proxy.address() + "?lease=10m");
    Hold hold = client.mutex("a").acquire(PATIENCE);

    own.internals().setMaxSessionTimeout(20_000);
    proxy.reset();

    await().until(() -> !hold.isValid());
    assertThatThrownBy(hold::close).hasMessageContaining("shortened its lease");
    assertThat(client.mutex("a").acquire(PATIENCE).remainingValidity())
        .isLessThan(Duration.ofSeconds(20));
  }

  @Test
  void aHoldSurvivesAConnectionThatFallsSilent() throws Exception {
    FaultProxy proxy = proxy();
    MutexClient client = client(proxy, "14s");
    Hold hold = client.mutex("a").acquire(PATIENCE);
    // A new connection gives more validity than heartbeats do. Wait until that is used up.
    await().until(() -> hold.remainingValidity().toMillis() < 8_000);

    proxy.strand();

    client.mutex("b").acquire(PATIENCE);
    assertThat(hold.isValid()).isTrue();
  }

  @Test
  void aClientRecoversFromAServerThatLostEverything(@Dedicated ZooKeeperServer own)
      throws Exception {
    MutexClient client = connect(own.uri() + "?lease=2s");
    Hold hold = client.mutex("a").acquire(PATIENCE);

    own.restartEmpty();

    await().until(() -> !hold.isValid());
    assertThat(client.mutex("a").acquire(PATIENCE).fencingToken())
        .isGreaterThan(hold.fencingToken());
  }

  /** Returns once the server has created the attempt's node, of which the client has not heard. */
  private CompletableFuture<Hold> attemptWithoutAReply(MutexClient client, FaultProxy proxy)
      throws Exception {
    client.mutex("gives the root its marker").acquire(PATIENCE).close();
    proxy.delay(Direction.TO_CLIENT, Duration.ofMinutes(1));
    CompletableFuture<Hold> attempt = client.mutex("a").acquireAsync(PATIENCE);
    await().until(() -> children(path).size() == 1);
    return attempt;
  }
}
