package io.dmutex.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.MutexClients;
import io.dmutex.spi.Finding;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.Dedicated;
import io.dmutex.testkit.server.ZooKeeperServer;
import io.dmutex.testkit.tls.Certificates;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that come back without their data, and new ones, which look the same. */
class RestartWaitTest extends ZooKeeperTestBase {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aHolderIsToldBeforeANewcomerIsGrantedAHigherToken(boolean borrowed) throws Exception {
    ZooKeeperServer own = localServer();
    MutexClient client =
        borrowed
            ? closing(
                ZooKeeperMutexBuilder.borrow(
                        started(curatorAt(own.address()).sessionTimeoutMs(6_000)))
                    .build())
            : connect(own.uri() + "?lease=6s");
    Hold hold = holdAfterSomeUse(client);
    CompletableFuture<Throwable> told = new CompletableFuture<>();
    hold.onLost(told::complete);

    own.restartEmpty();

    try (Hold next = connect(own.uri() + "?lease=6s").mutex("a").acquire(PATIENCE)) {
      assertThat(hold.isValid()).isFalse();
      assertThat(told.getNow(null)).hasMessageContaining("ZooKeeper has lost its data");
      assertThat(next.fencingToken()).isGreaterThan(hold.fencingToken());
    }
    assertHandsOver(client, connect(own.uri()), "a");
  }

  /** A client may sleep for longer than a newcomer waits. This one's next session never begins. */
  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false"})
  void aLossIsReportedBeforeTheClientHasReconnected(
      boolean expiresFirst, boolean newcomerIsFirst, @Dedicated ZooKeeperServer own)
      throws Exception {
    FaultProxy proxy = closing(own.newProxy());
    FaultProxy deadEnd = closing(own.newProxy());
    deadEnd.refuse();
    AtomicReference<FaultProxy> route = new AtomicReference<>(proxy);
    CuratorFramework curator =
        started(
            curatorAt(proxy.address())
                .sessionTimeoutMs(540_000)
                .zookeeperFactory(
                    (servers, timeout, watcher, readOnly) ->
                        new ZooKeeper(route.getAndSet(deadEnd).address(), timeout, watcher)));
    Hold hold = holdAfterSomeUse(closing(ZooKeeperMutexBuilder.borrow(curator).build()));
    ZooKeeper handle = curator.getZookeeperClient().getZooKeeper();

    proxy.refuse();
    if (expiresFirst) {
      handle.getTestable().injectSessionExpiration();
      await().until(() -> !hold.isValid());
    }
    own.restartEmpty();
    if (newcomerIsFirst) {
      connect(own.uri() + "?restart-wait=0s").mutex("b").acquire(PATIENCE).close();
    }
    proxy.heal();

    CuratorFramework reader = started(curatorAt(own.address()));
    await()
        .ignoreException(KeeperException.NoNodeException.class)
        .untilAsserted(
            () ->
                assertThat(reader.getData().forPath("/dmutex/dmutex%marker"))
                    .asString(UTF_8)
                    .contains(" lost "));
    assertThat(hold.isValid()).isFalse();
    assertWaits(connect(own.uri()));
    assertThat(connect(own.uri() + "?restart-wait=0s").mutex("a").acquire(PATIENCE).fencingToken())
        .isGreaterThan(hold.fencingToken());
  }

  /** With this lease, only the second session that looks for the marker can end the hold. */
  @Test
  void aLossIsNoticedThroughTlsAndAPassword() throws Exception {
    Certificates certificates = closing(Certificates.forHosts("127.0.0.1"));
    ZooKeeperServer own = closing(ZooKeeperServer.builder().mutualTls(certificates).start());
    String uri = "zookeeper://app:s3cret@" + own.address() + "?lease=9m&restart-wait=0s&";
    MutexClient client = connect(uri + certificates.mutualOptions());
    Hold hold = holdAfterSomeUse(client);
    CompletableFuture<Throwable> told = slowListenerOf(hold);

    own.restartEmpty();

    assertThat(get(told)).hasMessageContaining("ZooKeeper has lost its data");
    assertThat(client.mutex("a").acquire(PATIENCE).fencingToken())
        .isGreaterThan(hold.fencingToken());
  }

  /** The delay is longer than our own ZooKeeper client allows a blocking call. */
  @Test
  void aLossIsNoticedOverASlowLink(@Dedicated ZooKeeperServer own) throws Exception {
    FaultProxy proxy = closing(own.newProxy());
    Hold hold = holdAfterSomeUse(connect(own.uri(proxy) + "?lease=9m"));
    CompletableFuture<Throwable> told = slowListenerOf(hold);

    proxy.delay(Direction.TO_CLIENT, Duration.ofMillis(1_100));
    own.restartEmpty();

    assertThat(get(told)).hasMessageContaining("ZooKeeper has lost its data");
    proxy.heal();
  }

  @Test
  void tokensRiseThroughOneLossAfterAnother(@Dedicated ZooKeeperServer own) throws Exception {
    MutexClient client = connect(own.uri() + "?restart-wait=0s");
    long last = holdAfterSomeUse(client).fencingToken();

    for (int i = 0; i < 2; i++) {
      own.restartEmpty();

      long next = client.mutex("b" + i).acquire(PATIENCE).fencingToken();
      assertThat(next).isGreaterThan(last);
      last = next;
    }
  }

  @Test
  void aRemoteNewcomerOutwaitsAHolderThatIsCutOff(@Dedicated ZooKeeperServer own) throws Exception {
    FaultProxy proxy = closing(own.newProxy());
    Hold hold = holdAfterSomeUse(connect(own.uri(proxy) + "?lease=5s"));

    proxy.cut();
    own.restartEmpty();

    connect(remote(own) + "?lease=5s").mutex("a").acquire(PATIENCE);
    assertThat(hold.isValid()).isFalse();
    proxy.heal();
  }

  @Test
  void aClientThatKnewTheOldStoreReportsItsLongestLeaseAndItsFloor() throws Exception {
    ZooKeeperServer own = localServer();
    long highest;
    try (MutexClient gone =
        MutexClient.connect(own.uri() + "?lease=9m&token-floor=" + (1L << 60))) {
      highest = holdAfterSomeUse(gone).fencingToken();
    }
    MutexClient observer = connect(own.uri() + "?lease=2s");
    observer.admin().inspect("a");

    own.restartEmpty();

    MutexClient newcomer = connect(own.uri() + "?lease=2s");
    await()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> newcomer.mutex("a").tryAcquire().ifPresent(Hold::close))
                    .isInstanceOf(MutexUnavailableException.class)
                    .hasMessageContainingAll("has lost its data", "another 8m", "restart-wait"));
    MutexClient impatient = connect(own.uri() + "?restart-wait=0s");
    assertThat(impatient.mutex("a").acquire(PATIENCE).fencingToken()).isGreaterThan(highest);
  }

  @Test
  void aLocalServerGrantsSoonOnFirstUseUnlessTheWaitIsSet(@Dedicated ZooKeeperServer own) {
    own.restartEmpty();

    assertThat(connect(own.uri() + "?lease=9m&timeout=30s").mutex("a").tryAcquire()).isPresent();
    assertWaits(connect(own.uri() + "?restart-wait=1h"));
  }

  @Test
  void theBuilderSetsTheWaitOfABorrowedClient(@Dedicated ZooKeeperServer own) throws Exception {
    own.restartEmpty();
    ZooKeeperMutexBuilder builder = ZooKeeperMutexBuilder.borrow(started(curatorAt(own.address())));

    assertWaits(closing(builder.restartWait(Duration.ofHours(1)).build()));
    assertThatThrownBy(() -> builder.restartWait(Duration.ofSeconds(-1)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("restart-wait");
  }

  @Test
  void aRemoteServerIsDoubtedOnFirstUse() {
    ZooKeeperServer own = localServer();
    own.restartEmpty();
    MutexClient client = connect(remote(own) + "?lease=9m&timeout=30s");

    assertWaits(client);
    assertThat(client.admin().inspect("b")).isEmpty();
    assertThat(MutexClients.check(client))
        .filteredOn(found -> found.verdict() == Finding.Verdict.WARNING)
        .map(Finding::topic)
        .containsExactly("restart wait");
  }

  @Test
  void processesThatComeAndGoShareOneWait(@Dedicated ZooKeeperServer own) {
    own.restartEmpty();

    await()
        .pollInterval(Duration.ofMillis(300))
        .ignoreException(MutexUnavailableException.class)
        .until(
            () -> {
              try (MutexClient client = MutexClient.connect(remote(own) + "?lease=4s&timeout=2s")) {
                return client.mutex("a").tryAcquire().isPresent();
              }
            });
  }

  @Test
  void anyOldNodeShowsThatTheDataIsNotNew(@Dedicated ZooKeeperServer own) throws Exception {
    own.restartEmpty();
    started(curatorAt(own.address())).create().forPath("/other-software");
    Thread.sleep(4_000);

    assertThat(connect(remote(own) + "?lease=4s&timeout=3s").mutex("a").tryAcquire()).isPresent();
  }

  @Test
  void theTestkitsServerNeedsNoWaitOnItsFirstStart() {
    assertThat(connect(remote(server) + root + "?restart-wait=1h").mutex("a").tryAcquire())
        .isPresent();
  }

  @Test
  void aRestartWithTheDataCostsNoHoldAndNoWait(@Dedicated ZooKeeperServer own) throws Exception {
    FaultProxy proxy = closing(own.newProxy());
    CuratorFramework curator = started(curatorAt(proxy.address()).sessionTimeoutMs(540_000));
    MutexClient client = closing(ZooKeeperMutexBuilder.borrow(curator).build());
    Hold hold = client.mutex("a").acquire(PATIENCE);

    own.restart();

    assertThat(client.mutex("b").acquire(PATIENCE).fencingToken())
        .isBetween(hold.fencingToken(), hold.fencingToken() + 100);
    assertThat(hold.isValid()).isTrue();
  }

  @Test
  void aMarkerThatIsDeletedIsPutBackWithItsFloorAndAWait() throws Exception {
    MutexClient client = connect(server.uri() + root + "?lease=9m");
    try (MutexClient gone = MutexClient.connect(server.uri() + root + "?token-floor=1000000000")) {
      gone.mutex("a").acquire(PATIENCE).close();
    }
    client.mutex("a").acquire(PATIENCE).close();

    outsider().delete().forPath(root + "/dmutex%marker");

    await().until(() -> children(root).contains("dmutex%marker"));
    assertWaits(client());
    Optional<Hold> next = connect(server.uri() + root + "?restart-wait=0s").mutex("a").tryAcquire();
    assertThat(next.orElseThrow().fencingToken()).isBetween(1_000_000_000L, 2_000_000_000L);
  }

  /** A container may take longer than a short lease to restart, and may shorten a long one. */
  private ZooKeeperServer localServer() {
    return closing(ZooKeeperServer.startLocal());
  }

  /** The same loopback address, written so that a client takes it for another machine's. */
  private static String remote(ZooKeeperServer local) {
    return "zookeeper://[::ffff:" + local.host() + "]:" + local.port();
  }

  /** The use puts the client's zxid so far ahead that an empty server will not let it in. */
  private static Hold holdAfterSomeUse(MutexClient client) throws InterruptedException {
    for (int i = 0; i < 50; i++) {
      client.mutex("a").acquire(PATIENCE).close();
    }
    return client.mutex("a").acquire(PATIENCE);
  }

  private static void assertWaits(MutexClient client) {
    for (Form form : Form.values()) {
      assertThatThrownBy(() -> form.of(client, "b").tryAcquire())
          .isInstanceOf(MutexUnavailableException.class)
          .hasMessageContainingAll("may have forgotten a hold", "restart-wait");
    }
  }
}
