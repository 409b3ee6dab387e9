package io.dmutex.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexLostException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Other software's keys are respected, and never changed. */
class NeighboursTest extends RedisTestBase {
  @ParameterizedTest
  @EnumSource
  void ourLockExcludesAHandWrittenOne(Form form) throws Exception {
    Hold hold = form.of(client(), "a").acquire(PATIENCE);
    assertThat(server.command("SET", prefix + "a", "theirs", "NX", "PX", "60000")).isEmpty();
    hold.close();
    assertThat(server.command("SET", prefix + "a", "theirs", "NX", "PX", "60000")).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"SET theirs", "HSET field 1", "RPUSH item", "ZADD 1700000000000 member"})
  void aKeyOfAnyTypeHoldsTheLockUntilItsOwnerDeletesIt(String write) throws Exception {
    List<String> command = new ArrayList<>(List.of(write.split(" ", -1)));
    command.add(1, prefix + "a");
    server.command(command.toArray(String[]::new));
    byte[] before = outsider().dump(prefix + "a");
    MutexClient client = client(NO_HEARTBEAT);

    assertThat(client.mutex("a").tryAcquire()).isEmpty();
    assertThat(client.mutex("a").shared().tryAcquire()).isEmpty();
    assertThat(client.admin().inspect("a").orElseThrow().isForeign()).isTrue();
    assertThat(client.admin().breakHold("a", "theirs")).isFalse();
    CompletableFuture<Hold> quitter = queue(client, "a");
    CompletableFuture<Hold> waiter = queue(client(NO_HEARTBEAT), "a");
    quitter.cancel(false);
    await().until(() -> waiters(client, "a") == 1);

    assertThat(waiter).isNotDone();
    assertThat(outsider().dump(prefix + "a")).isEqualTo(before);
    assertThat(server.command("PTTL", prefix + "a")).containsExactly("-1");
    server.command("DEL", prefix + "a");
    assertThat(get(waiter).isValid()).isTrue();
  }

  @OnBothDrivers
  void oneReplacedKeyCostsOnlyItsOwnHold(String driver) throws Exception {
    MutexClient client = client(driver, "lease=4s");
    List<Hold> holds = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      holds.add(client.mutex("lock-" + i).acquire(PATIENCE));
    }
    Hold victim = holds.remove(4);
    String replace = "redis.call('DEL', KEYS[1]) redis.call('HSET', KEYS[1], 'owner', 'them')";
    server.command("EVAL", replace, "1", prefix + "lock-4");

    await().until(() -> !victim.isValid());
    TimeUnit.SECONDS.sleep(4);

    assertThat(holds).allMatch(Hold::isValid);
    assertThatThrownBy(victim::close).isInstanceOf(MutexLostException.class);
    assertThat(server.command("HGETALL", prefix + "lock-4")).containsExactly("owner", "them");
    assertThat(server.command("PTTL", prefix + "lock-4")).containsExactly("-1");
  }

  @Test
  void withoutAPrefixTheListShowsOnlyOurHolds() throws Exception {
    server.command("SET", prefix + "session", "data");
    MutexClient client = connect(server.uri(), "prefix=");
    client.mutex(prefix + "a").acquire(PATIENCE);

    assertThat(server.command("GET", prefix + "a").get(0)).startsWith("dmutex1 ");
    assertThat(client.admin().list(prefix, 10))
        .extracting(MutexInfo::name)
        .containsExactly(prefix + "a");
  }

  @Test
  void databasesAreSeparate() throws Exception {
    connect(server.uri() + "/3/", "prefix=" + prefix, "client=jedis").mutex("a").acquire(PATIENCE);

    assertThat(connect(server.uri() + "/3", "prefix=" + prefix).mutex("a").tryAcquire()).isEmpty();
    assertThat(client().mutex("a").tryAcquire()).isPresent();
  }

  @Test
  void aReleaseCanWakeSpringsWaitersOnBothOfItsChannels() throws Exception {
    String channel = prefix.replace(":", "-channel");
    Subscription older = closing(new Subscription(server, channel));
    Subscription newer = closing(new Subscription(server, channel + ":" + prefix + "a"));

    client().mutex("unannounced").acquire(PATIENCE).close();
    client("wake-spring").mutex("a").acquire(PATIENCE).close();

    assertThat(older.next()).isEqualTo(prefix + "a");
    assertThat(newer.next()).isEqualTo(prefix + "a");
  }
}
