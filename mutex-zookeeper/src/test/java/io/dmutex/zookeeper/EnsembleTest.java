package io.dmutex.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import io.dmutex.testkit.server.Route;
import io.dmutex.testkit.server.ZooKeeperEnsemble;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.curator.framework.CuratorFramework;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Three servers, of which some fail. The tests take turns on one ensemble. */
@Execution(ExecutionMode.SAME_THREAD)
class EnsembleTest extends ZooKeeperTestBase {
  private static ZooKeeperEnsemble ensemble;

  @BeforeAll
  static void startEnsemble() {
    // A read-only server can open only local sessions.
    ensemble =
        ZooKeeperEnsemble.start(
            ZooKeeperServer.builder()
                .property("readonlymode.enabled", "true")
                .config("localSessionsEnabled", "true")
                .config("localSessionsUpgradingEnabled", "true"));
  }

  @AfterAll
  static void stopEnsemble() {
    ensemble.close();
  }

  @BeforeEach
  void repairEnsemble() {
    ensemble.servers().stream()
        .filter(member -> !member.isRunning())
        .forEach(ZooKeeperServer::restart);
    ensemble.awaitReady();
  }

  @Test
  void aHoldAndItsQueueSurviveTheLossOfTheLeader() throws Exception {
    assertHoldAndQueueSurvive(() -> ensemble.leader().kill());
  }

  @Test
  void aHoldAndItsQueueSurviveARollingRestart() throws Exception {
    assertHoldAndQueueSurvive(ensemble::rollingRestart);
  }

  @Test
  void aHolderWhoseFollowerIsCutOffFromTheLeaderIsToldFirst() throws Exception {
    // The follower goes on answering reads for longer than the holder's lease.
    ZooKeeperServer cutOff = ensemble.followers().get(0);
    MutexClient healthy = connect(ensemble.leader().uri() + root + "?lease=60s");
    healthy.mutex("starts up before the short lease begins").acquire(PATIENCE).close();
    Hold hold = connect(cutOff.uri() + root + "?lease=3s").mutex("a").acquire(PATIENCE);
    AtomicBoolean told = new AtomicBoolean();
    hold.onLost(loss -> told.set(true));
    CompletableFuture<Hold> next = queue(healthy, "a");
    CompletableFuture<Boolean> overlapped =
        next.thenApply(granted -> hold.isValid() || !told.get());
    assertThat(hold.isValid()).isTrue();

    Faults links = ensemble.quorumLinks(cutOff);
    links.cut();
    try {
      assertThat(get(overlapped)).isFalse();
    } finally {
      links.heal();
    }
    assertThat(get(next).fencingToken()).isGreaterThan(hold.fencingToken());
  }

  @Test
  void aHolderWhoseFollowerIsCutOffMovesToAnotherServerAndKeepsItsLock() throws Exception {
    ZooKeeperServer follower = ensemble.followers().get(0);
    Route route = closing(ensemble.newRoute());
    route.proxies().forEach(FaultProxy::refuse);
    route.to(follower).heal();
    MutexClient client = connect(route.uri() + root + "?lease=20s");
    Hold hold = client.mutex("a").acquire(PATIENCE);
    route.proxies().forEach(FaultProxy::heal);

    Faults links = ensemble.quorumLinks(follower);
    links.cut();
    try {
      client.mutex("b").acquire(PATIENCE);
    } finally {
      links.heal();
    }

    assertThat(hold.isValid()).isTrue();
  }

  @Test
  void aReadOnlyServerIsUnavailableAndSaysWhy() throws Exception {
    ZooKeeperServer survivor = ensemble.leader();
    ensemble.servers().stream().filter(it -> !it.equals(survivor)).forEach(ZooKeeperServer::kill);
    await().ignoreExceptions().until(() -> survivor.command("isro").equals("ro"));
    CuratorFramework reader = started(curatorAt(survivor.address()).canBeReadOnly(true));

    for (MutexClient client :
        List.of(connect(survivor.uri()), closing(ZooKeeperMutexBuilder.borrow(reader).build()))) {
      await()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> client.mutex("a").tryAcquire(Duration.ofMillis(300)))
                      .isInstanceOf(MutexUnavailableException.class)
                      .hasMessageContaining("is read-only"));
    }
  }

  private void assertHoldAndQueueSurvive(Runnable fault) throws Exception {
    String uri = ensemble.uri() + root + "?lease=60s&timeout=30s";
    Hold hold = connect(uri).mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(connect(uri), "a");
    CompletableFuture<Hold> third = queue(connect(uri), "a");

    fault.run();

    try (Hold unrelated = connect(uri).mutex("b").acquire(PATIENCE)) {
      assertThat(hold.isValid()).isTrue();
      assertThat(second).isNotDone();
      hold.close();
      get(second).close();
      // A waiter that had lost its place would have a newer token.
      assertThat(get(third).fencingToken())
          .isGreaterThan(get(second).fencingToken())
          .isLessThan(unrelated.fencingToken());
    }
  }
}
