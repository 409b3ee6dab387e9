package io.dmutex.redis.forgetting;

import static io.dmutex.redis.Startup.settled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.internal.MutexClients;
import io.dmutex.spi.Finding;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Who waits for how long. With an hour's lease, a test that waits for one never ends. */
class RestartWaitTest extends ClientTestBase {
  private static final String LONG_LEASE = "lease=1h";

  private final RedisServer server = closing(Mishap.settings().start());

  @Test
  void aNewServerOnThisMachineServesEvenASingleAttempt() {
    server.restartEmpty();

    assertThat(connect(server.uri(), LONG_LEASE, "timeout=30s").mutex("a").tryAcquire())
        .isPresent();
  }

  @Test
  void aShortWaitDoesNoWorseThanASingleAttempt() throws Exception {
    server.restartEmpty();

    MutexClient client = connect(server.uri(), LONG_LEASE, "timeout=30s");

    assertThat(client.mutex("a").tryAcquire(Duration.ofMillis(12))).isPresent();
  }

  @Test
  void aNewServerElsewhereSaysWhyAndHowLongItWaits() {
    server.restartEmpty();
    MutexClient client = connect(elsewhere(), LONG_LEASE, "timeout=30s");

    assertThatThrownBy(() -> client.mutex("a").tryAcquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContainingAll("it is new", "for another ", "restart-wait");
    assertThatThrownBy(() -> client.mutex("a").acquire(Duration.ofSeconds(2)))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("restart-wait");
    assertThat(MutexClients.check(client))
        .filteredOn(finding -> finding.verdict() != Finding.Verdict.OK)
        .extracting(Finding::topic)
        .containsExactly("restart wait");
  }

  @Test
  void theOptionSetsTheWaitAndEndsTheReliefs() {
    server.restartEmpty();

    assertThat(
            connect(elsewhere(), LONG_LEASE, "restart-wait=0s", "timeout=30s")
                .mutex("a")
                .tryAcquire())
        .isPresent();
    assertThatThrownBy(
            () -> connect(server.uri(), "restart-wait=1h", "timeout=30s").mutex("b").tryAcquire())
        .hasMessageContaining("restart-wait");
  }

  @Test
  void aFlushedServerAsksItsSubscribersWhetherItIsNew() throws Exception {
    FaultProxy network = closing(server.newProxy());
    connect(server.uri(network), LONG_LEASE).mutex("a").acquire(PATIENCE);
    await().until(() -> !server.command("PUBSUB", "CHANNELS", "dmutex:grants:all").isEmpty());
    // As if it were paused: its connections stay open, but it says nothing.
    network.stall();

    Mishap.FLUSH.befall(server);

    assertThatThrownBy(
            () -> connect(server.uri(), "lease=1m", "timeout=30s").mutex("a").tryAcquire())
        .hasMessageContaining("restart-wait");
    network.heal();
  }

  @Test
  void anIdleClientReportsARestart() throws Exception {
    connect(server.uri(), LONG_LEASE).mutex("a").acquire(PATIENCE).close();
    await().until(() -> !server.command("PUBSUB", "CHANNELS", "dmutex:grants:all").isEmpty());

    server.restartEmpty();

    await().until(() -> !server.command("KEYS", "dmutex:?state").isEmpty());
    assertThatThrownBy(() -> connect(server.uri(), "timeout=30s").mutex("a").tryAcquire())
        .hasMessageContaining("restart-wait");
  }

  @Test
  void aLateWitnessDoesNotWaitForALeaseThatCameAfterTheLoss() throws Exception {
    FaultProxy network = closing(server.newProxy());
    MutexClient witness = connect(server.uri(network), "lease=2s", "timeout=30s");
    witness.mutex("a").acquire(PATIENCE).close();
    network.refuse();
    server.restartEmpty();
    connect(server.uri(), "lease=2s").mutex("a").acquire(PATIENCE).close();
    // If it stayed, its next request could fall into the reopened wait, and lengthen that.
    try (MutexClient latecomer = connect(server.uri(), LONG_LEASE)) {
      latecomer.mutex("a").acquire(PATIENCE).close();
    }

    network.heal();

    assertThat(witness.mutex("a").acquire(PATIENCE).isValid()).isTrue();
  }

  @Test
  void aDoubtThatCannotBeStoredIsNotAnnounced() throws Exception {
    // A heartbeat would publish too.
    MutexClient client = settled(connect(server.uri(), LONG_LEASE, "timeout=30s"));
    Mishap.FLUSH.befall(server);
    server.command("CONFIG", "SET", "min-replicas-to-write", "1");
    server.command("CONFIG", "RESETSTAT");

    assertThatThrownBy(() -> client.mutex("a").tryAcquire()).hasMessageContaining("NOREPLICAS");

    assertThat(server.command("INFO", "commandstats").get(0)).doesNotContain("cmdstat_publish");
  }

  @Test
  void aServerThatAnEarlierReleaseHasBeenUsingIsNotDoubted() {
    server.restartEmpty();
    String count =
        "redis.call('SET', 'dmutex:\\255token', (redis.call('TIME')[1] + 2) .. '000000')";
    server.command("EVAL", count, "0");

    assertThat(connect(elsewhere(), LONG_LEASE, "timeout=30s").mutex("a").tryAcquire()).isPresent();
  }

  @Test
  void aLocalServerThatWasIdleBeforeItsRestartServesAtOnce() throws Exception {
    try (MutexClient client = connect(server.uri(), "lease=1s")) {
      client.mutex("a").acquire(PATIENCE);
    }
    Thread.sleep(2500);
    server.command("SAVE");

    Mishap.OLD_SNAPSHOT.befall(server);

    assertThat(connect(server.uri(), LONG_LEASE, "timeout=30s").mutex("a").tryAcquire())
        .isPresent();
  }

  @Test
  void neitherAFirstReplicaNorAFlushOfScriptsIsAReasonToWait() throws Exception {
    MutexClient client = connect(server.uri(), LONG_LEASE, "timeout=30s");
    client.mutex("a").acquire(PATIENCE).close();

    RedisServer replica = closing(RedisServer.startLocal());
    replica.command("REPLICAOF", server.host(), String.valueOf(server.port()));
    await().until(() -> server.command("INFO").get(0).contains("connected_slaves:1"));
    server.command("SCRIPT", "FLUSH");

    assertThat(client.mutex("a").tryAcquire()).isPresent();
  }

  /** Returns the server's loopback address in a form that passes for another machine's. */
  private String elsewhere() {
    return "redis://[::ffff:7f00:1]:" + server.port();
  }
}
