package io.dmutex.redis.forgetting;

import static io.dmutex.redis.Startup.settled;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexLostException;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisReplication;
import io.dmutex.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A server that loses the key of a valid hold grants the lock to nobody else. */
class LostKeyTest extends ClientTestBase {
  private static final Duration LEASE = Duration.ofSeconds(6);
  private static final String LEAST_ACL = "~dmutex:* resetchannels +@all -@dangerous -@pubsub";

  @ParameterizedTest
  @EnumSource
  void aHolderThatCanReachTheServerKeepsItsHold(Mishap mishap) throws Exception {
    assertKeepsItsHold(mishap, closing(Mishap.settings().start()));
  }

  @ParameterizedTest
  @EnumSource
  void itDoesSoWithoutInfoAndChannelsToo(Mishap mishap) throws Exception {
    assertKeepsItsHold(mishap, closing(Mishap.settings().user("locks", "pw", LEAST_ACL).start()));
  }

  @ParameterizedTest
  @EnumSource
  void aHolderThatIsCutOffRunsOutBeforeTheNextBegins(Mishap mishap) throws Exception {
    RedisServer server = closing(Mishap.settings().start());
    FaultProxy network = closing(server.newProxy());
    MutexClient holder = client(server.uri(network));
    // Its own lease would end the wait too soon.
    MutexClient rival = connect(server.uri(), "lease=2s");
    assertHandsOver(holder, rival, "a");
    server.command("SAVE");
    Hold first = holder.mutex("a").acquire(PATIENCE);

    network.cut();
    mishap.befall(server);
    Hold second = rival.mutex("a").acquire(PATIENCE);

    assertThat(first.isValid()).isFalse();
    assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());
  }

  @Test
  void aHolderThatHasBackedOffStillReportsBeforeAnEmptyServerGrants() throws Exception {
    RedisServer server = closing(Mishap.settings().start());
    Hold hold = settled(connect(server.uri(), "lease=1h")).mutex("a").acquire(PATIENCE);

    server.kill();
    Thread.sleep(4000);
    server.restartEmpty();
    CompletableFuture<Hold> next = connect(server.uri()).mutex("a").acquireAsync(PATIENCE);

    // A single attempt could fall between the report and the restored key, and hear of the wait.
    await().until(() -> server.command("GET", "dmutex:a").toString().contains(hold.id()));
    assertThat(next).isNotDone();
    hold.ensureValid();
  }

  @Test
  void aHolderTakesItsKeyBackFromAnEarlierOneInTheSnapshot() throws Exception {
    RedisServer server = closing(Mishap.settings().start());
    MutexClient client = client(server.uri());
    Hold earlier = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> waiter = queue(client, "a");
    server.command("SAVE");
    earlier.close();
    Hold hold = get(waiter);

    Mishap.OLD_SNAPSHOT.befall(server);

    await().until(() -> server.command("GET", "dmutex:a").toString().contains(hold.id()));
    MutexInfo info = client.admin().inspect("a").orElseThrow();
    assertThat(info.token()).isEqualTo(hold.fencingToken());
    assertThat(info.waiters()).isZero();
    hold.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"FLUSH", "EVICTION_OF_KEYS_THAT_EXPIRE"})
  void aReleaseBeforeTheNextHeartbeatReportsNoLoss(Mishap mishap) throws Exception {
    RedisServer server = closing(Mishap.settings().start());
    Hold hold = settled(connect(server.uri(), "lease=1h")).mutex("a").acquire(PATIENCE);

    mishap.befall(server);

    assertThat(hold.releaseAsync()).succeedsWithin(PATIENCE);
  }

  @Test
  void anEvictedHoldThatEndsFreesItsLockAtOnce() throws Exception {
    RedisServer server = closing(Mishap.settings().start());
    MutexClient client = settled(connect(server.uri(), "lease=1h", "timeout=30s"));
    Hold hold = client.mutex("a").acquire(PATIENCE);
    Mishap.EVICTION_OF_KEYS_THAT_EXPIRE.befall(server);
    assertThat(client.mutex("a").tryAcquire()).isEmpty();
    assertThat(client.mutex("b").tryAcquire()).isPresent();

    hold.close();

    assertThat(client.mutex("a").tryAcquire()).isPresent();
  }

  @Test
  void aHoldIsNotPutBackOnceAnotherHasHadTheLock() throws Exception {
    RedisServer server = closing(Mishap.settings().start());
    FaultProxy network = closing(server.newProxy());
    Hold first = connect(server.uri(network), "lease=40s").mutex("a").acquire(PATIENCE);
    CompletableFuture<MutexLostException> told = new CompletableFuture<>();
    first.onLost(told::complete);
    network.refuse();
    // With its only earlier client cut off, a server on this machine passes for new.
    Mishap.EMPTY_RESTART.befall(server);
    client(server.uri()).mutex("a").acquire(PATIENCE).close();

    network.heal();

    assertThat(get(told)).hasMessageContaining("deleted or lost");
  }

  @Test
  void everyHoldIsPutBackIfNothingWasGrantedBeforeItsClientReported() throws Exception {
    RedisServer server = closing(Mishap.settings().start());
    FaultProxy network = closing(server.newProxy());
    MutexClient holder = connect(server.uri(network), "lease=40s");
    List<Hold> holds =
        List.of(holder.mutex("a").acquire(PATIENCE), holder.mutex("b").acquire(PATIENCE));
    network.refuse();
    Mishap.EMPTY_RESTART.befall(server);
    // A newcomer starts the short wait of a new server, which passes.
    client(server.uri()).admin().inspect("a");
    Thread.sleep(1200);

    network.heal();

    await().until(() -> server.command("EXISTS", "dmutex:a", "dmutex:b").equals(List.of("2")));
    assertThat(holds).allMatch(Hold::isValid);
  }

  @Test
  void aGrantThatRanOutUnseenIsNotPutBack() throws Exception {
    RedisServer server = closing(Mishap.settings().start());
    FaultProxy network = closing(server.newProxy());
    MutexClient direct = connect(server.uri(), "lease=2s");
    Hold first = direct.mutex("a").acquire(PATIENCE);
    // With replicas, a grant is renewed before it counts, and this server has none yet.
    MutexClient slow = connect(server.uri(network), "lease=2s", "replicas=1");
    CompletableFuture<Hold> late = queue(slow, "a");
    first.close();
    await().until(() -> server.command("INFO").get(0).contains("blocked_clients:1"));
    network.refuse();
    Hold meanwhile = direct.mutex("a").acquire(PATIENCE);
    meanwhile.close();
    RedisServer replica = closing(RedisServer.startLocal());
    server.command("CONFIG", "SET", "repl-diskless-sync-delay", "0");
    replica.command("REPLICAOF", server.host(), String.valueOf(server.port()));

    Mishap.FLUSH.befall(server);
    network.heal();

    assertThat(get(late).fencingToken()).isGreaterThan(meanwhile.fencingToken());
  }

  @Test
  void aHolderPutsItsKeyBackOnAServerThatIsStillFull() throws Exception {
    RedisServer server = closing(Mishap.settings().start());
    Hold hold = client(server.uri()).mutex("a").acquire(PATIENCE);

    server.command("CONFIG", "SET", "maxmemory", "1");
    Mishap.FLUSH.befall(server);

    await().until(() -> server.command("GET", "dmutex:a").toString().contains(hold.id()));
    hold.ensureValid();
  }

  @Test
  void aFlushThatTheStatisticsDoNotShowIsReportedByTheHolder() throws Exception {
    RedisServer server = closing(Mishap.settings().start());
    FaultProxy network = closing(server.newProxy());
    Hold hold = connect(server.uri(network), "lease=1h").mutex("a").acquire(PATIENCE);
    network.delay(Direction.TO_SERVER, Duration.ofMillis(50));
    await()
        .until(() -> !server.command("INFO").get(0).matches("(?s).*uptime_in_seconds:[0-3]\\s.*"));

    Mishap.FLUSH.befall(server);
    server.command("CONFIG", "RESETSTAT");

    assertThat(connect(server.uri(), "lease=2s").mutex("a").tryAcquire(Duration.ofSeconds(4)))
        .isEmpty();
    hold.ensureValid();
  }

  @Test
  void aPromotedReplicaThatLaggedWaitsForHoldsThatItNeverSaw() throws Exception {
    RedisReplication redis = closing(RedisReplication.start(1));
    RedisServer replica = redis.replicas().get(0);
    FaultProxy network = closing(redis.primary().newProxy());
    MutexClient holder = client(redis.primary().uri(network));
    holder.mutex("a").acquire(PATIENCE).close();
    redis.awaitReplicated();
    redis.pauseReplication();
    Hold first = holder.mutex("a").acquire(PATIENCE);

    network.cut();
    redis.promote(replica);
    Hold second = connect(replica.uri(), "lease=2s").mutex("a").acquire(PATIENCE);

    assertThat(first.isValid()).isFalse();
    assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());
  }

  @Test
  void theRecordOfAHolderThatDiedIsDropped() throws Exception {
    RedisServer server = closing(Mishap.settings().start());
    FaultProxy network = closing(server.newProxy());
    connect(server.uri(network), "lease=2s").mutex("a").acquire(PATIENCE);
    String count = "return redis.call('ZCOUNT', 'dmutex:\\255state', '(0', '+inf')";
    assertThat(server.command("EVAL", count, "0")).containsExactly("2");

    network.refuse();

    MutexClient other = connect(server.uri(), "lease=2s");
    await()
        .until(
            () -> {
              other.admin().inspect("b");
              return server.command("EVAL", count, "0").equals(List.of("0"));
            });
  }

  private void assertKeepsItsHold(Mishap mishap, RedisServer server) throws Exception {
    MutexClient holder = client(server.uri());
    holder.mutex("a").acquire(PATIENCE).close();
    server.command("SAVE");
    Hold hold = holder.mutex("a").acquire(PATIENCE);

    mishap.befall(server);
    CompletableFuture<Hold> next = client(server.uri()).mutex("a").acquireAsync(PATIENCE);
    Thread.sleep(LEASE.toMillis());

    assertThat(next).isNotDone();
    hold.ensureValid();
    assertThat(holder.admin().inspect("a").map(MutexInfo::token)).hasValue(hold.fencingToken());
    hold.close();
    assertThat(get(next).fencingToken()).isGreaterThan(hold.fencingToken());
  }

  private MutexClient client(String uri) {
    return connect(uri, "lease=" + LEASE, "timeout=30s");
  }
}
