package io.dmutex.redis.topology;

import static io.dmutex.redis.Startup.settled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexException;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.redis.Form;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.RedlockServers;
import io.dmutex.testkit.server.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.resps.Slowlog;

/** A waiter seals the votes that hints announce. With an hour's lease, it sends nothing unasked. */
class RedlockHandOverTest extends ClientTestBase {
  private static final long FAR_AHEAD = 8_000_000_000_000_000L;

  private final RedlockServers redlock = closing(RedlockServers.start(3));

  /** The servers that clients can reach, so that both are in every majority. */
  private final List<RedisServer> voters = redlock.servers().subList(0, 2);

  private final Route waiterRoute = routeWithout(2);

  /** A call that has a place behind a hold. */
  private record Waiter(CompletableFuture<Hold> call, String id, String client, Hold behind) {}

  @ParameterizedTest
  @EnumSource(names = {"EXCLUSIVE", "SHARED"})
  void aWaiterSendsOnlyTheSeal(Form form) throws Exception {
    Waiter waiter = queueBehindAHold(form);

    waiter.behind().close();

    assertThat(get(waiter.call()).fencingToken()).isGreaterThan(waiter.behind().fencingToken());
    assertSentOnlyTheSeal(waiter);
  }

  @Test
  void aLaterWaiterDoesNotMakeAVoterAskAgain() throws Exception {
    Waiter waiter = queueBehindAHold(Form.EXCLUSIVE);
    Route laterRoute = routeWithout(2);
    MutexClient later = patientClient(laterRoute);
    later.mutex("warm").acquire(PATIENCE).close();
    waiterRoute.to(voters.get(1)).stall();
    waiter.behind().close();

    CompletableFuture<Hold> last = later.mutex("a").acquireAsync(PATIENCE);
    await().until(() -> voters.stream().allMatch(voter -> queueOn(voter).size() == 1));
    waiterRoute.to(voters.get(1)).heal();

    Hold hold = get(waiter.call());
    assertSentOnlyTheSeal(waiter);
    hold.close();
    assertThat(get(last).fencingToken()).isGreaterThan(hold.fencingToken());
  }

  @Test
  void aHintFromBeforeTheLastAnswerCostsNoPlace() throws Exception {
    Waiter waiter = queueBehindAHold(Form.EXCLUSIVE);

    announceVote(waiter, waiter.behind().fencingToken());
    waiter.behind().close();

    assertThat(get(waiter.call()).id()).isEqualTo(waiter.id());
    assertSentOnlyTheSeal(waiter);
  }

  /** So it is when a vote has been taken away, or lost in a restart. */
  @ParameterizedTest
  @EnumSource(names = {"EXCLUSIVE", "SHARED"})
  void aHintForAVoteThatTheServerDoesNotHaveGrantsNothing(Form form) throws Exception {
    Waiter waiter = queueBehindAHold(form);

    announceVote(waiter, FAR_AHEAD);

    await().until(() -> waiter.call().isDone() || sent(waiter, voters.get(0)).contains("leave"));
    assertThat(waiter.call()).isNotDone();
    waiter.behind().close();
    assertThat(get(waiter.call()).fencingToken()).isGreaterThan(waiter.behind().fencingToken());
  }

  @Test
  void aHintWithAnOutdatedNumberMakesNoLowToken() throws Exception {
    Waiter waiter = queueBehindAHold(Form.EXCLUSIVE);
    waiterRoute.faults().stall();
    announceVote(waiter, FAR_AHEAD / 2);
    String raise = "redis.call('SET', 'dmutex:\\255token', '" + FAR_AHEAD + "')";
    voters.forEach(voter -> voter.command("EVAL", raise, "0"));
    waiter.behind().close();

    voters.forEach(voter -> waiterRoute.to(voter).heal());

    assertThat(get(waiter.call()).fencingToken()).isGreaterThan(FAR_AHEAD);
  }

  @Test
  void aWaiterLearnsOfATokenFloorThatRoseWhileItWaited() throws Exception {
    Waiter waiter = queueBehindAHold(Form.EXCLUSIVE);
    long floor = 1L << 60;
    patientClient(routeWithout(2), "token-floor=" + floor).mutex("b").acquire(PATIENCE).close();

    waiter.behind().close();

    assertThat(get(waiter.call()).fencingToken()).isGreaterThan(floor);
  }

  @Test
  void aVoteThatIsHandedOverWithinALeaseThatTheServerForgotDoesNotCount() throws Exception {
    Route cutOff = routeWithout(2);
    Hold forgotten = patientClient(cutOff).mutex("a").acquire(PATIENCE);
    cutOff.faults().cut();
    voters.get(1).restartEmpty();
    Hold careless =
        connect(routeWithout(0).uri(), "lease=2s", "restart-wait=0s").mutex("a").acquire(PATIENCE);
    // The restarted server's own wait, for the short lease, ends.
    connect(voters.get(1).uri(), "lease=2s").mutex("b").acquire(PATIENCE).close();
    CompletableFuture<Hold> waiter =
        connect(redlock.uri(), "lease=2s").mutex("a").acquireAsync(Duration.ofSeconds(2));
    await()
        .until(
            () ->
                waiter.isDone() || redlock.servers().stream().allMatch(this::hasSubscribedWaiter));

    careless.close();

    assertThatThrownBy(waiter::join).hasCauseInstanceOf(MutexException.class);
    assertThat(forgotten.isValid()).isTrue();
  }

  private Route routeWithout(int server) {
    Route route = closing(redlock.newRoute());
    route.to(redlock.servers().get(server)).refuse();
    return route;
  }

  private MutexClient patientClient(Route route, String... options) {
    return connect(route.uri() + "?lease=1h&restart-wait=0s", options);
  }

  /** Also starts the servers' logs of requests. */
  private Waiter queueBehindAHold(Form form) throws Exception {
    MutexClient holder = patientClient(routeWithout(2));
    MutexClient client = settled(patientClient(waiterRoute), voters.size());
    Hold hold = holder.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> call = form.of(client, "a").acquireAsync(PATIENCE);
    await().until(() -> voters.stream().allMatch(this::hasSubscribedWaiter));
    for (RedisServer voter : voters) {
      voter.command("CONFIG", "SET", "slowlog-max-len", "100000");
      voter.command("CONFIG", "SET", "slowlog-log-slower-than", "0");
      voter.command("SLOWLOG", "RESET");
    }
    String[] entry = queueOn(voters.get(0)).get(0).split(" ", -1);
    return new Waiter(call, entry[1].replace("/shared", ""), entry[2], hold);
  }

  private boolean hasSubscribedWaiter(RedisServer server) {
    return queueOn(server).stream()
        .map(entry -> "dmutex:grants:" + entry.split(" ", -1)[2])
        .anyMatch(channel -> server.command("PUBSUB", "CHANNELS", channel).contains(channel));
  }

  private static List<String> queueOn(RedisServer server) {
    return server.command("EVAL", "return redis.call('ZRANGE', 'dmutex:a\\255queue', 0, -1)", "0");
  }

  private void announceVote(Waiter waiter, long number) {
    String hint = "1 -" + number + " 1 " + waiter.id() + " dmutex:a";
    voters.forEach(voter -> voter.command("PUBLISH", "dmutex:grants:" + waiter.client(), hint));
  }

  private void assertSentOnlyTheSeal(Waiter waiter) {
    voters.forEach(voter -> assertThat(sent(waiter, voter)).containsExactly("seal"));
  }

  /** Returns the operations that a server has run for the waiter since it queued. */
  private static List<String> sent(Waiter waiter, RedisServer server) {
    List<String> operations = new ArrayList<>();
    try (Jedis redis = new Jedis(server.host(), server.port(), (int) PATIENCE.toMillis())) {
      for (Slowlog logged : redis.slowlogGet(100_000)) {
        List<String> words = logged.getArgs();
        for (int i = 1; i < words.size() && words.get(0).startsWith("EVAL"); i++) {
          if (words.get(i).startsWith("dmutex1 " + waiter.id())) {
            operations.add(words.get(i - 1));
          }
        }
      }
    }
    return operations;
  }
}
