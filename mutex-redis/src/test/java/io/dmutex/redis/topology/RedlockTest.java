package io.dmutex.redis.topology;

import static io.dmutex.redis.Startup.settled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.internal.MutexClients;
import io.dmutex.redis.Form;
import io.dmutex.redis.OnBothDrivers;
import io.dmutex.spi.Finding;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.RedlockServers;
import io.dmutex.testkit.server.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class RedlockTest extends ClientTestBase {
  private static final String LEASE = "lease=4s";

  private final RedlockServers redlock = closing(RedlockServers.start(3));
  private final List<RedisServer> servers = redlock.servers();

  @OnBothDrivers
  void aFrozenMinorityCostsNoLockAndAMajorityIsUnavailable(String driver) throws Exception {
    List<MutexClient> clients = List.of(client(driver), client(driver));
    try (Workload load = new Workload("a", clients)) {
      load.awaitGrants(5);
      servers.get(0).freeze();
      // At one reply time-out for each, this many would take minutes.
      load.awaitGrants(100);
    }

    servers.get(1).kill();
    assertThatThrownBy(() -> clients.get(0).mutex("b").acquire(Duration.ofSeconds(3)))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("fewer than 2 of its 3 servers");
  }

  @Test
  void theCheckFindsNoFaultWithHealthyServers() {
    assertThat(MutexClients.check(connect(redlock.uri(), LEASE, "timeout=30s")))
        .anyMatch(finding -> finding.topic().equals("trial lock"))
        .noneMatch(finding -> finding.verdict() == Finding.Verdict.FAILURE);
  }

  @Test
  void aReleasedHoldThatASlowServerStillHasIsNotBroken() throws Exception {
    Route holderRoute = closing(redlock.newRoute());
    Hold hold = connect(holderRoute.uri(), LEASE).mutex("a").acquire(PATIENCE);
    await().until(() -> servers.get(2).command("EXISTS", "dmutex:a").contains("1"));
    holderRoute.to(servers.get(2)).stall();
    hold.close();

    Route adminRoute = closing(redlock.newRoute());
    adminRoute.to(servers.get(0)).delay(Direction.TO_CLIENT, Duration.ofMillis(200));
    MutexClient admin = connect(adminRoute.uri(), LEASE, "timeout=30s");
    assertThat(admin.admin().breakHold("a", hold.id())).isFalse();
  }

  @Test
  void aBreakReachesAServerThatIsSlowerThanTheMajority() throws Exception {
    Hold hold = Form.EXCLUSIVE.ofAnHour(settled(client(), 3), "a").acquire(PATIENCE);
    hold.close();
    String released = ".*" + hold.id() + "\\+\\d+\\+0 .*";
    await()
        .until(
            () ->
                servers.stream()
                    .allMatch(s -> s.command("GET", "dmutex:a").toString().matches(released)));
    Route route = closing(redlock.newRoute());
    route.to(servers.get(2)).stall();

    assertThat(connect(route.uri(), "lease=1h").admin().breakHold("a", hold.id())).isTrue();
    route.to(servers.get(2)).heal();

    await().until(() -> servers.get(2).command("EXISTS", "dmutex:a").contains("0"));
  }

  @Test
  void contendersThatEachReachAnotherServerFirstAllGetIn() {
    List<MutexClient> clients = new ArrayList<>();
    for (RedisServer nearest : servers) {
      Route route = closing(redlock.newRoute());
      route.faults().delay(Direction.TO_SERVER, Duration.ofMillis(10));
      route.to(nearest).heal();
      clients.add(connect(route.uri(), LEASE));
    }
    try (Workload load = new Workload("a", clients)) {
      load.awaitGrants(10);
    }
  }

  /** Replicas of a scheduled job ask at the same instant, and one of them must run it. */
  @Test
  void oneOfTheSingleAttemptsThatSplitTheVotesWins() throws Exception {
    List<MutexClient> clients = new ArrayList<>();
    for (RedisServer nearest : servers) {
      Route route = closing(redlock.newRoute());
      MutexClient client = connect(route.uri(), "lease=1h", "restart-wait=0s");
      Hold warm = client.mutex("a").acquire(PATIENCE);
      servers.forEach(server -> awaitSealOn(server, warm));
      warm.close();
      // That waits only for a majority, and the delay below must not catch the last release.
      await()
          .until(
              () ->
                  servers.stream()
                      .allMatch(server -> server.command("EXISTS", "dmutex:a").contains("0")));
      route.faults().delay(Direction.TO_SERVER, Duration.ofMillis(100));
      route.to(nearest).heal();
      route.faults().delay(Direction.TO_CLIENT, Duration.ofMillis(100));
      clients.add(client);
    }

    List<CompletableFuture<Boolean>> turns =
        clients.stream()
            .map(client -> Form.EXCLUSIVE.ofAnHour(client, "job").acquireAsync(Duration.ZERO))
            .map(call -> call.handle((hold, busy) -> hold != null))
            .toList();

    assertThat(turns).filteredOn(CompletableFuture::join).hasSize(1);
  }

  /** With an hour's lease, only a message can resolve the split. */
  @Test
  void aReaderGivesItsVoteUpToAnEarlierWriter() throws Exception {
    servers.get(2).kill();
    Route route = closing(redlock.newRoute());
    MutexClient writers = connect(route.uri(), "lease=1h", "restart-wait=0s");
    MutexClient readers = connect(redlock.uri(), "lease=1h", "restart-wait=0s");
    assertHandsOver(writers, readers, "warm");
    assertHandsOver(readers, writers, "warm");
    route.to(servers.get(0)).stall();
    CompletableFuture<Hold> writer = writers.mutex("a").acquireAsync(PATIENCE);
    await().until(() -> servers.get(1).command("EXISTS", "dmutex:a").contains("1"));
    CompletableFuture<Hold> reader = Form.SHARED.of(readers, "a").acquireAsync(PATIENCE);
    await().until(() -> servers.get(0).command("EXISTS", "dmutex:a").contains("1"));

    route.to(servers.get(0)).heal();

    get(writer).close();
    assertThat(get(reader).fencingToken()).isGreaterThan(get(writer).fencingToken());
  }

  @Test
  void readersAndWritersThatSplitTheVotesOfTwoServersAllGetIn() {
    servers.get(2).kill();
    List<MutexClient> clients = new ArrayList<>();
    for (RedisServer nearest : servers.subList(0, 2)) {
      Route route = closing(redlock.newRoute());
      route.faults().delay(Direction.TO_SERVER, Duration.ofMillis(10));
      route.to(nearest).heal();
      clients.add(connect(route.uri(), "lease=1h", "restart-wait=0s"));
    }
    try (Workload load = new Workload("a", clients, clients)) {
      load.awaitGrants(20);
    }
  }

  @Test
  void readersAndAMinimumSpreadToARestartedServerAndOutliveAnotherOne() throws Exception {
    MutexClient client = client("timeout=30s");
    Hold kept = Form.SHARED.ofAnHour(client, "a").acquire(PATIENCE);
    Hold reader = Form.SHARED.of(client, "a").acquire(PATIENCE);
    Hold job = Form.EXCLUSIVE.ofAnHour(client, "b").acquire(PATIENCE);
    servers.get(0).restartEmpty();
    for (RedisServer server : servers) {
      MutexClient alone = connect(server.uri(), LEASE, "timeout=30s");
      await()
          .until(() -> alone.admin().holders("a").size() + alone.admin().holders("b").size() == 3);
    }

    servers.get(1).kill();
    List.of(kept, reader, job).forEach(Hold::close);

    assertThat(client.admin().list("", 10))
        .allMatch(info -> info.holders() == 1 && info.minHoldUntil().isPresent())
        .extracting(MutexInfo::holdId)
        .containsExactly(kept.id(), job.id());
  }

  @Test
  void aMinimumThatIsClosedAtOnceIsKeptByAServerThatHadOnlyVoted() throws Exception {
    Route route = closing(redlock.newRoute());
    MutexClient client = connect(route.uri(), "lease=1h", "restart-wait=0s");
    Hold warm = client.mutex("a").acquire(PATIENCE);
    awaitSealOn(servers.get(2), warm);
    settled(client, 3); // Behind unanswered requests, the vote might never be sent.
    route.to(servers.get(2)).delay(Direction.TO_CLIENT, Duration.ofMillis(500));

    Hold hold = Form.EXCLUSIVE.ofAnHour(client, "b").acquire(PATIENCE);
    hold.close();

    String released = hold.id() + "\\+\\d+\\+0 " + hold.fencingToken();
    await()
        .untilAsserted(
            () ->
                assertThat(servers.get(2).command("GET", "dmutex:b").toString())
                    .containsPattern(released));
  }

  @Test
  void holdersAreShownThoughAFrozenServerLeavesOneInDoubt() throws Exception {
    Route route = closing(redlock.newRoute());
    route.to(servers.get(2)).refuse();
    MutexClient client = client("timeout=30s");
    Hold partial = Form.SHARED.of(connect(route.uri(), LEASE), "a").acquire(PATIENCE);
    Hold everywhere = Form.SHARED.of(client, "a").acquire(PATIENCE);
    await().until(() -> servers.get(2).command("ZSCORE", "dmutex:a", everywhere.id()).size() == 1);

    servers.get(0).freeze();

    assertThat(client.admin().holders("a"))
        .extracting(MutexInfo::holdId)
        .containsOnly(partial.id(), everywhere.id());
    servers.get(0).resume();
  }

  @Test
  void aServerThatRestartedEmptyDoesNotVoteTwice() throws Exception {
    Route holderRoute = closing(redlock.newRoute());
    holderRoute.to(servers.get(2)).refuse();
    Hold first = connect(holderRoute.uri(), LEASE).mutex("a").acquire(PATIENCE);
    MutexClient contender = client();

    holderRoute.faults().cut();
    servers.get(1).restartEmpty();
    CompletableFuture<Boolean> overlapped =
        contender.mutex("a").acquireAsync(PATIENCE).thenApply(second -> first.isValid());

    assertThat(get(overlapped)).isFalse();
  }

  @Test
  void aRestartedServerWaitsOutALongerLeaseThatOnlyAnotherServerRemembers() throws Exception {
    Route holderRoute = closing(redlock.newRoute());
    holderRoute.to(servers.get(2)).refuse();
    Hold first = connect(holderRoute.uri(), "lease=12s").mutex("a").acquire(PATIENCE);
    holderRoute.faults().cut();
    servers.get(1).restartEmpty();
    // The two servers that make a majority answer first.
    Route route = closing(redlock.newRoute());
    route.to(servers.get(0)).delay(Direction.TO_CLIENT, Duration.ofMillis(20));

    Hold second = connect(route.uri(), "lease=2s").mutex("a").acquire(PATIENCE);

    assertThat(first.isValid()).isFalse();
    assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());
  }

  @Test
  void aHoldOutlastsAFlushOfEveryServer() throws Exception {
    Hold hold = client().mutex("a").acquire(PATIENCE);
    servers.forEach(server -> awaitSealOn(server, hold));

    servers.forEach(server -> server.command("FLUSHALL"));
    CompletableFuture<Hold> next = client().mutex("a").acquireAsync(PATIENCE);
    Thread.sleep(5000);

    assertThat(next).isNotDone();
    hold.close();
    assertThat(get(next).fencingToken()).isGreaterThan(hold.fencingToken());
  }

  @Test
  void theHighestTokenFloorHoldsForEveryMajority() throws Exception {
    long last = 0;
    for (int unreachable : new int[] {2, 0, 1}) {
      Route route = closing(redlock.newRoute());
      route.to(servers.get(unreachable)).refuse();
      String floor = "token-floor=" + (last == 0 ? 1L << 60 : 0);
      try (Hold hold = connect(route.uri(), LEASE, floor).mutex("a").acquire(PATIENCE)) {
        assertThat(hold.fencingToken()).isGreaterThan(last);
        last = hold.fencingToken();
      }
    }
  }

  @Test
  void aHoldSpreadsToARestartedServerAndOutlivesAnotherOne() throws Exception {
    Hold hold = client().mutex("a").acquire(PATIENCE);
    awaitSealOn(servers.get(1), hold);
    awaitSealOn(servers.get(2), hold);
    servers.get(0).restartEmpty();
    awaitSealOn(servers.get(0), hold);

    servers.get(1).kill();
    Thread.sleep(4500);

    hold.ensureValid();
  }

  @Test
  void tokensRiseWhenTheMajorityChangesAndOneCounterIsFarAhead() throws Exception {
    String farAhead = "redis.call('SET', 'dmutex:\\255token', '8000000000000000')";
    servers.get(0).command("EVAL", farAhead, "0");
    long last = 8_000_000_000_000_000L;

    for (int unreachable : new int[] {2, 0, 1, 2}) {
      Route route = closing(redlock.newRoute());
      route.to(servers.get(unreachable)).refuse();
      try (Hold hold = connect(route.uri(), LEASE).mutex("a").acquire(PATIENCE)) {
        assertThat(hold.fencingToken()).isGreaterThan(last);
        last = hold.fencingToken();
      }
    }
  }

  @Test
  void aVoterThatFallsSilentIsReplacedWithoutStartingOver() throws Exception {
    servers.get(0).command("SET", "dmutex:a", "theirs");
    servers.get(1).command("SET", "dmutex:a", "theirs");
    Route route = closing(redlock.newRoute());
    // A short lease would give the silent voter up, and start over, after about a second.
    MutexClient client = connect(route.uri(), "lease=1h");
    CompletableFuture<Hold> waiter = client.mutex("a").acquireAsync(PATIENCE);
    AtomicReference<List<String>> vote = new AtomicReference<>();
    await()
        .until(() -> !vote.updateAndGet(v -> servers.get(2).command("GET", "dmutex:a")).isEmpty());
    await().until(() -> servers.get(1).command("KEYS", "dmutex:a?queue").size() == 1);

    settled(client, 3); // Unless the vote has reached the client, no seal is ever late.
    route.to(servers.get(2)).cut();
    servers.get(0).command("DEL", "dmutex:a");
    await().until(() -> !servers.get(0).command("GET", "dmutex:a").isEmpty());
    servers.get(1).command("DEL", "dmutex:a");

    assertThat(vote.get().get(0)).contains(get(waiter).id());
  }

  @Test
  void oneServerUnderTwoNamesHasOneVote() throws Exception {
    servers.get(1).kill();
    String alias = closing(servers.get(0).newProxy()).address();
    String uri =
        "redlock://%s,%s,%s".formatted(servers.get(0).address(), alias, servers.get(1).address());

    assertThatThrownBy(() -> connect(uri, LEASE, "timeout=30s").mutex("a").tryAcquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("fewer than 2");
  }

  private MutexClient client(String... options) {
    return connect(redlock.uri() + "?" + LEASE, options);
  }

  private static void awaitSealOn(RedisServer server, Hold hold) {
    String seal = hold.id() + " " + hold.fencingToken();
    await().until(() -> server.command("GET", "dmutex:a").toString().contains(seal));
  }
}
