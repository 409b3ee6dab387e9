package io.dmutex.comparison.migration;

import static io.dmutex.comparison.migration.CuratorTest.using;
import static io.dmutex.comparison.migration.Fleet.assertExcludeEachOther;
import static io.dmutex.comparison.migration.Fleet.assertOnlyReadersShare;
import static io.dmutex.comparison.migration.Fleet.assertShareTwoPermits;
import static io.dmutex.comparison.migration.Fleet.inTurn;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.LeaderWork;
import io.dmutex.Leadership;
import io.dmutex.MutexClient;
import io.dmutex.comparison.subject.Job;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.ZooKeeperServer;
import io.dmutex.zookeeper.InterProcessLockAdapter;
import io.dmutex.zookeeper.ZooKeeperMutexBuilder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;
import org.apache.curator.framework.recipes.leader.LeaderSelector;
import org.apache.curator.framework.recipes.leader.LeaderSelectorListenerAdapter;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.apache.curator.framework.recipes.locks.InterProcessMultiLock;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreV2;
import org.apache.curator.retry.RetryOneTime;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The moves from Curator's read-write lock, semaphore and elections. */
@Timeout(120)
class CuratorRecipesTest {
  static final Duration PATIENCE = Duration.ofMinutes(1);

  /** Long enough for a second leader to show. */
  static final Duration WATCH = Duration.ofMillis(300);

  @AutoClose static final ZooKeeperServer SERVER = ZooKeeperServer.startLocal();

  final FaultProxy link = SERVER.newProxy();
  final CuratorFramework curator = connect(link);
  @AutoClose final MutexClient client = MutexClient.connect(SERVER.uri() + "?timeout=60s");

  /** The versions whose work is running. */
  final List<String> leaders = new CopyOnWriteArrayList<>();

  /** One version's way to stand for election, until the result is closed. */
  interface Candidacy {
    AutoCloseable stand(String version) throws Exception;
  }

  static CuratorFramework connect(FaultProxy link) {
    CuratorFramework curator =
        CuratorFrameworkFactory.builder()
            .connectString(link.host() + ":" + link.port())
            .ensembleTracker(false)
            .retryPolicy(new RetryOneTime(10))
            .build();
    curator.start();
    return curator;
  }

  /** A latch gives up for good if the server sweeps a parent while Curator is creating the path. */
  @BeforeEach
  void keepTheLatchsPath() throws Exception {
    curator.create().orSetData().creatingParentsIfNeeded().forPath("/leaders/consumer");
  }

  /** In this order, or a latch's node that is still being deleted could outlast the test. */
  @AfterEach
  void endCuratorsSession() {
    curator.close();
    link.close();
  }

  @Test
  void aPathAtTheTopLevelHasTheRootSlash() throws Exception {
    InterProcessLock theirs = new InterProcessMutex(curator, "/orders");
    try (MutexClient borrowed = ZooKeeperMutexBuilder.borrow(curator).root("/").build();
        MutexClient byUri = MutexClient.connect(SERVER.uri() + "/%2F?timeout=60s")) {
      assertExcludeEachOther(using(theirs), Fleet.using(borrowed.mutex("orders").asLock()));
      assertExcludeEachOther(using(theirs), Fleet.using(byUri.mutex("orders").asLock()));
    }
  }

  @Test
  void aReadWriteLockHasAMultiLockOnEachSide() throws Exception {
    InterProcessReadWriteLock theirs = new InterProcessReadWriteLock(curator, "/locks/index");
    InterProcessLock reader = new InterProcessLockAdapter(client.mutex("index").shared());
    InterProcessLock writer = new InterProcessLockAdapter(client.mutex("index"));
    InterProcessLock read = new InterProcessMultiLock(List.of(theirs.readLock(), reader));
    InterProcessLock write = new InterProcessMultiLock(List.of(theirs.writeLock(), writer));

    assertOnlyReadersShare(
        using(theirs.readLock()), using(theirs.writeLock()), using(read), using(write));
    assertOnlyReadersShare(using(read), using(write), using(reader), using(writer));
  }

  @Test
  void aSemaphoreKeepsItsCountThroughEachStep() throws Exception {
    InterProcessSemaphoreV2 semaphore = new InterProcessSemaphoreV2(curator, "/partner", 2);
    Fleet.Version theirs = () -> semaphore.acquire(0, SECONDS);
    Fleet.Version ours = Fleet.using(client.semaphore("partner", 2));

    assertShareTwoPermits(theirs, inTurn(theirs, ours));
    assertShareTwoPermits(inTurn(theirs, ours), ours);
  }

  @Test
  void aLeaderSelectorStandsInOurQueue() throws Exception {
    assertLeadInTurn(
        version -> selector("/dmutex/selected", version),
        version -> client.mutex("selected").lead(hold -> work(version)));
  }

  @Test
  void aLeaderLatchIsJoinedFromInsideOurTerm() throws Exception {
    assertLeadInTurn(this::latch, this::bridge);
    assertLeadInTurn(this::bridge, version -> client.mutex("consumer").lead(hold -> work(version)));
  }

  @Test
  void theBridgeStopsItsWorkWhenOnlyTheLatchIsInDoubt() throws Exception {
    try (Leadership leadership = bridge("bridge")) {
      await().atMost(PATIENCE).until(() -> leaders.contains("bridge"));

      link.refuse();
      await().atMost(PATIENCE).until(leaders::isEmpty);

      link.heal();
      await().atMost(PATIENCE).until(() -> leaders.contains("bridge"));
    }
  }

  Leadership bridge(String version) {
    LeaderWork work = hold -> work(version);
    LeaderWork bridged =
        hold -> {
          try (LeaderLatch latch = new LeaderLatch(curator, "/leaders/consumer")) {
            latch.addListener(new InterruptOnLoss(Thread.currentThread()));
            latch.start();
            latch.await();
            work.run(hold);
          }
        };
    return client.mutex("consumer").lead(bridged);
  }

  record InterruptOnLoss(Thread thread) implements LeaderLatchListener {
    @Override
    public void isLeader() {}

    @Override
    public void notLeader() {
      thread.interrupt();
    }
  }

  AutoCloseable latch(String version) throws Exception {
    LeaderLatch latch = new LeaderLatch(curator, "/leaders/consumer");
    latch.start();
    Job<Boolean> job =
        Job.run(
            version,
            () -> {
              latch.await();
              work(version);
            });
    return () -> {
      job.interrupt();
      await().atMost(PATIENCE).until(() -> !leaders.contains(version));
      latch.close();
    };
  }

  AutoCloseable selector(String path, String version) {
    LeaderSelector selector =
        new LeaderSelector(
            curator,
            path,
            new LeaderSelectorListenerAdapter() {
              @Override
              public void takeLeadership(CuratorFramework unused) throws InterruptedException {
                work(version);
              }
            });
    selector.start();
    return selector;
  }

  void work(String version) throws InterruptedException {
    leaders.add(version);
    try {
      new CountDownLatch(1).await();
    } finally {
      leaders.remove(version);
    }
  }

  /** The later version waits for the earlier and takes over, and the same in a rollback. */
  void assertLeadInTurn(Candidacy earlier, Candidacy later) throws Exception {
    AutoCloseable first = earlier.stand("first");
    assertLeadsAlone("first");
    AutoCloseable second = later.stand("second");
    assertLeadsAlone("first");
    first.close();
    assertLeadsAlone("second");
    try (AutoCloseable third = earlier.stand("third")) {
      assertLeadsAlone("second");
      second.close();
      assertLeadsAlone("third");
    }
    await().atMost(PATIENCE).until(leaders::isEmpty);
  }

  void assertLeadsAlone(String version) throws InterruptedException {
    await().atMost(PATIENCE).until(() -> leaders.contains(version));
    Thread.sleep(WATCH.toMillis());
    assertThat(leaders).containsExactly(version);
  }
}
