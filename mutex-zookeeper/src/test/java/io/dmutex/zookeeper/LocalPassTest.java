package io.dmutex.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.testkit.proxy.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A lock passes between one client's neighbouring waiters without the server's answer. */
class LocalPassTest extends ZooKeeperTestBase {
  private final String path = root + "/a";
  private FaultProxy proxy;
  private MutexClient client;

  @BeforeEach
  void connectWithoutHeartbeats() {
    proxy = proxy();
    client = client(proxy, "10m");
  }

  @AfterEach
  void letTheClientClose() {
    proxy.heal();
  }

  @Test
  void aGroupTakesItsTurnsWhileTheServerIsSilent() throws Exception {
    Hold hold = client.mutex("a").acquire(PATIENCE);
    List<CompletableFuture<Hold>> group = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      group.add(client.mutex("a").acquireAsync(PATIENCE));
    }
    await().until(() -> waiters(client, "a") == 6);
    awaitAnswers(client);
    proxy.stall();

    for (CompletableFuture<Hold> waiter : group) {
      assertThat(waiter).isNotDone();
      get(hold.releaseAsync());
      Hold next = get(waiter);
      assertThat(next.fencingToken()).isGreaterThan(hold.fencingToken());
      assertThat(hold.isValid()).isFalse();
      hold = next;
    }

    proxy.heal();
    awaitAnswers(client);
    assertThat(client().admin().inspect("a").orElseThrow().holdId()).isEqualTo(hold.id());
    CompletableFuture<Throwable> told = slowListenerOf(hold);
    assertThat(client().admin().breakHold("a", hold.id())).isTrue();
    assertThat(get(told)).hasMessageContaining("broken");
  }

  @Test
  void aForeignNodeBetweenTwoOfOursHasItsTurn() throws Exception {
    Hold first = client.mutex("a").acquire(PATIENCE);
    String foreign = createSequential(path + "/_c_curator-lock-", "");
    CompletableFuture<Hold> second = queue(client, "a");
    awaitAnswers(client);

    first.close();

    awaitAnswers(client);
    assertThat(second).isNotDone();
    outsider().delete().forPath(foreign);
    assertThat(get(second).fencingToken()).isGreaterThan(first.fencingToken());
  }

  @Test
  void aReleaseReportsALossThatLetAForeignNodeHold() throws Exception {
    Hold first = client.mutex("a").acquire(PATIENCE);
    String foreign = createSequential(path + "/_c_curator-lock-", "");
    CompletableFuture<Hold> second = queue(client, "a");
    awaitAnswers(client);
    outsider().delete().forPath(nodeOf(first, path));
    outsider().delete().forPath(foreign);
    awaitAnswers(client);

    assertThatThrownBy(first::close).isInstanceOf(MutexLostException.class);
    assertThat(get(second).isValid()).isTrue();
  }

  @Test
  void aDeletedFollowerQueuesAgain() throws Exception {
    assertFollowerQueuesAgain(node -> outsider().delete().forPath(node));
  }

  @Test
  void aRevokedFollowerQueuesAgain() throws Exception {
    assertFollowerQueuesAgain(
        node -> outsider().setData().forPath(node, "revoked dmutex/1 7 h ".getBytes(UTF_8)));
  }

  @Test
  void aMinimumHoldIsNotPassed() throws Exception {
    MutexOptions anHour = MutexOptions.defaults().withMinHold(Duration.ofHours(1));
    // Both queue before the record is written, so the client last saw no minimum hold.
    Hold earlier = client().mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> withMinimum = client.mutex("a", anHour).acquireAsync(PATIENCE);
    await().until(() -> waiters(client, "a") == 1);
    CompletableFuture<Hold> second = queue(client, "a");
    awaitAnswers(client);
    earlier.close();
    Hold first = get(withMinimum);
    awaitAnswers(client);

    first.close();

    awaitAnswers(client);
    assertThat(second).isNotDone();
    assertThat(client.admin().breakHold("a", first.id())).isTrue();
    assertThat(get(second).isValid()).isTrue();
  }

  @Test
  void aPassWhoseDeleteIsLostLeavesOneHolderAndNoNode() throws Exception {
    Hold first = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(client, "a");
    CompletableFuture<Hold> other = queue(client(), "a");
    awaitAnswers(client);
    proxy.cut();
    get(first.releaseAsync());
    Hold passed = get(second);

    proxy.refuse();
    proxy.heal();

    MutexClient direct = client();
    await().until(() -> direct.admin().inspect("a").orElseThrow().holdId().equals(passed.id()));
    assertThat(other).isNotDone();
    passed.close();
    assertThat(get(other).fencingToken()).isGreaterThan(passed.fencingToken());
  }

  private interface Change {
    void apply(String node) throws Exception;
  }

  private void assertFollowerQueuesAgain(Change change) throws Exception {
    Hold first = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(client, "a");
    CompletableFuture<Hold> third = queue(client, "a");
    String node =
        children(path).stream()
            .max(Comparator.comparing(name -> name.substring(name.lastIndexOf('-'))))
            .orElseThrow();
    CompletableFuture<Hold> other = queue(client(), "a");
    awaitAnswers(client);

    change.apply(path + "/" + node);
    awaitAnswers(client);
    first.close();
    get(second).close();

    Hold otherHold = get(other);
    assertThat(third).isNotDone();
    otherHold.close();
    assertThat(get(third).fencingToken()).isGreaterThan(otherHold.fencingToken());
  }
}
