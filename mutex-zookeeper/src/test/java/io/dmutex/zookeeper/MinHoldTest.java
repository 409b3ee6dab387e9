package io.dmutex.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexOptions;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The records of minimum holds: who heeds them, and that none is left behind. */
class MinHoldTest extends ZooKeeperTestBase {
  private static final MutexOptions AN_HOUR = atLeast(Duration.ofHours(1));
  private static final String NO_HEARTBEAT = "10m";

  private final String records = root + "/dmutex%min-a";

  /** The waiter found no record when it queued, since the one ahead of it did not hold yet. */
  @ParameterizedTest
  @EnumSource
  void aWaiterHeedsAMinimumThatBeganAfterItQueued(Form form) throws Exception {
    Hold first = client().mutex("a").acquire(PATIENCE);
    MutexClient job = client();
    CompletableFuture<Hold> second = form.of(job, "a", AN_HOUR).acquireAsync(PATIENCE);
    await().until(() -> waiters(job, "a") == 1);
    List<CompletableFuture<Hold>> later = List.of(queue(client(), "a"), queue(job, "a"));

    first.close();
    get(second).close();

    assertStillWaiting(later.get(0));
    later.get(0).cancel(false);
    assertStillWaiting(later.get(1));
    assertThat(job.admin().breakHold("a", get(second).id())).isTrue();
    assertThat(get(later.get(1)).isValid()).isTrue();
  }

  @Test
  void aClientHeedsItsOwnMinimum() throws Exception {
    MutexClient client = client();
    Hold first = client.mutex("a", AN_HOUR).acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(client, "a");

    first.close();

    assertStillWaiting(second);
  }

  @Test
  void permitsWithAMinimumAreNeverMoreInAPeriodThanTheirCount() throws Exception {
    Duration period = Duration.ofMillis(150);
    List<Mutex> permits = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      MutexClient client = client();
      client.mutex("connected").acquire(PATIENCE).close();
      permits.add(Form.PERMIT.of(client, "a", atLeast(period)));
    }
    long start = System.nanoTime();
    List<CompletableFuture<Long>> grants = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      grants.add(
          permits
              .get(i % 3)
              .acquireAsync(PATIENCE)
              .thenApply(
                  hold -> {
                    long at = System.nanoTime() - start;
                    hold.close();
                    return at;
                  }));
    }

    List<Long> times = grants.stream().map(CompletableFuture::join).sorted().toList();
    for (int i = 0; i < times.size(); i++) {
      assertThat(Duration.ofNanos(times.get(i))).isGreaterThanOrEqualTo(period.multipliedBy(i / 2));
    }
    await().until(() -> minHoldNodes().isEmpty());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRecordWhoseReplyIsLostStaysOnlyIfTheCallGetsItsHold(boolean givesUp) throws Exception {
    MutexClient other = connect(server.uri() + root + "?lease=" + NO_HEARTBEAT);
    FaultProxy proxy = proxy();
    MutexClient client = client(proxy, NO_HEARTBEAT);
    client.mutex("connected").acquire(PATIENCE);
    proxy.delay(Direction.TO_CLIENT, Duration.ofSeconds(2));
    CompletableFuture<Hold> attempt = client.mutex("a", AN_HOUR).acquireAsync(PATIENCE);
    await().until(() -> children(records).size() == 1);

    proxy.refuse();
    assertThat(attempt).isNotDone();
    if (givesUp) {
      attempt.cancel(false);
    }
    proxy.heal();

    if (givesUp) {
      other.mutex("a").acquire(PATIENCE);
      assertThat(children(records)).isEmpty();
    } else {
      get(attempt).close();
      assertThat(other.admin().holders("a"))
          .map(MutexInfo::holdId)
          .containsExactly(get(attempt).id());
    }
  }

  @Test
  void aWaiterThatReconnectsStillWakesWhenTheMinimumHasPassed() throws Exception {
    FaultProxy proxy = proxy();
    MutexClient waiter = client(proxy, NO_HEARTBEAT);
    waiter.mutex("connected").acquire(PATIENCE);
    MutexClient job = client();
    long start = System.nanoTime();
    job.mutex("a", atLeast(Duration.ofSeconds(2))).acquire(PATIENCE).close();
    job.close();
    proxy.delay(Direction.TO_CLIENT, PATIENCE);
    CompletableFuture<Hold> next = waiter.mutex("a").acquireAsync(PATIENCE);
    await().until(() -> children(root + "/a").size() == 1);

    proxy.refuse();
    proxy.heal();

    get(next);
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofSeconds(2));
  }

  @Test
  void singleAttemptsAreBusyUntilTheVeryEnd() throws Exception {
    Mutex rival = client().mutex("a");
    Duration minimum = Duration.ofMillis(700);
    Hold kept = client().mutex("a", atLeast(minimum)).acquire(PATIENCE);
    long began = outsider().checkExists().forPath(nodeOf(kept, root + "/a")).getCtime();
    kept.close();

    await().until(() -> rival.tryAcquire().isPresent());

    assertThat(System.currentTimeMillis() - began).isGreaterThanOrEqualTo(minimum.toMillis());
  }

  /** The permit that it holds keeps the rival's view of the records, and nobody else sweeps. */
  @Test
  void aSingleAttemptGetsThePermitOfAMinimumThatPassedSinceTheLast() throws Exception {
    Mutex rival = Form.PERMIT.of(client(), "a");
    rival.acquire(PATIENCE);
    Duration minimum = Duration.ofSeconds(2);
    try (MutexClient stopped = client()) {
      Form.PERMIT.of(stopped, "a", atLeast(minimum)).acquire(PATIENCE).close();
      assertThat(rival.tryAcquire()).isEmpty();
    }

    Thread.sleep(minimum.toMillis());

    assertThat(rival.tryAcquire()).isPresent();
  }

  @Test
  void aLivingClientRemovesItsOwn() throws Exception {
    client().mutex("a", atLeast(Duration.ofMillis(300))).acquire(PATIENCE).close();

    await().until(() -> minHoldNodes().isEmpty());
  }

  @Test
  void whatAStoppedClientLeftIsSweptByTheNextThatKeepsOneOrByAnAdmin() throws Exception {
    try (MutexClient stopped = client()) {
      stopped.mutex("a", AN_HOUR).acquire(PATIENCE).close();
    }
    for (String name : List.of("once-1", "once-2", "seen")) {
      String record = "/_c_" + UUID.randomUUID() + "-lock-m__WRIT__.lock-0000000000";
      outsider()
          .create()
          .creatingParentsIfNeeded()
          .forPath(root + "/dmutex%min-" + name + record, "dmutex/1 1 42 7 h ".getBytes(UTF_8));
    }
    outsider().create().forPath(root + "/dmutex%min-never-written");
    Thread.sleep(5);

    assertThat(client().admin().list("seen", 10)).isEmpty();
    await().until(() -> minHoldNodes().size() == 4);
    try (MutexClient shortLived = client()) {
      shortLived.mutex("b", AN_HOUR).acquire(PATIENCE).close();
    }

    assertThat(minHoldNodes()).containsExactlyInAnyOrder("dmutex%min-a", "dmutex%min-b");
  }

  @Test
  void curatorsMutexDoesNotWaitForItAndIsShownBesideIt() throws Exception {
    MutexClient client = client();
    client.mutex("a", AN_HOUR).acquire(PATIENCE).close();

    assertThat(
            new InterProcessMutex(outsider(), root + "/a").acquire(PATIENCE.toSeconds(), SECONDS))
        .isTrue();

    assertThat(client.admin().holders("a")).map(MutexInfo::isForeign).containsExactly(true, false);
  }

  @Test
  void itWorksInABorrowedNamespaceBelowAChroot() throws Exception {
    outsider().create().forPath(root);
    CuratorFramework curator = started(curatorAt(server.address() + root).namespace("app"));
    ZooKeeperMutexBuilder builder = ZooKeeperMutexBuilder.borrow(curator);
    Hold kept = closing(builder.build()).mutex("a/b", AN_HOUR).acquire(PATIENCE);
    kept.close();
    MutexClient other = closing(builder.build());
    CompletableFuture<Hold> next = queue(other, "a/b");
    assertStillWaiting(next);

    assertThat(other.admin().breakHold("a/b", kept.id())).isTrue();

    assertThat(get(next).isValid()).isTrue();
  }

  @Test
  void theLeastRightsAreEnoughAndAnOperatorNeedsOnlyToRead() throws Exception {
    int least = ZooDefs.Perms.CREATE | ZooDefs.Perms.DELETE | ZooDefs.Perms.READ;
    outsider().create().withACL(everyone(least | ZooDefs.Perms.ADMIN)).forPath(root);
    try (MutexClient stopped = client()) {
      stopped.mutex("a", atLeast(Duration.ofMillis(500))).acquire(PATIENCE).close();
    }
    Hold kept = client().mutex("a", AN_HOUR).acquire(PATIENCE);
    kept.close();

    outsider().setACL().withACL(everyone(ZooDefs.Perms.READ)).forPath(root);

    assertThat(client().admin().list("", 10)).map(MutexInfo::holdId).containsExactly(kept.id());
  }

  @Test
  void aPasswordGuardsItToo() throws Exception {
    outsider().create().forPath(root);
    String uri = "zookeeper://app:s3cret@" + server.address() + root;
    connect(uri).mutex("a", AN_HOUR).acquire(PATIENCE).close();
    CuratorFramework same =
        started(curatorAt(server.address()).authorization("digest", "app:s3cret".getBytes(UTF_8)));
    String record = records + "/" + same.getChildren().forPath(records).get(0);

    assertThatThrownBy(() -> outsider().delete().forPath(record))
        .isInstanceOf(KeeperException.NoAuthException.class);
    assertThatThrownBy(() -> client().mutex("a").tryAcquire())
        .hasMessageContaining("not authorized");
    assertThat(connect(uri).mutex("a").tryAcquire()).isEmpty();
  }

  private static MutexOptions atLeast(Duration minimum) {
    return MutexOptions.defaults().withMinHold(minimum);
  }

  private static void assertStillWaiting(CompletableFuture<Hold> waiter) throws Exception {
    Thread.sleep(300);
    assertThat(waiter).isNotDone();
  }

  private List<String> minHoldNodes() throws Exception {
    return children(root).stream().filter(name -> name.startsWith("dmutex%min-")).toList();
  }
}
