package io.dmutex.redis;

import static io.dmutex.internal.lease.Status.BUSY;
import static io.dmutex.internal.lease.Status.DONE;
import static io.dmutex.internal.lease.Status.GRANTED;
import static io.dmutex.internal.lease.Status.QUEUED;
import static io.dmutex.redis.Startup.settled;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.RedlockServers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

/**
 * The last release knows only exclusive holds. Its real script runs here beside today's clients.
 */
class BesideTheReleaseTest extends RedisTestBase {
  @ParameterizedTest
  @EnumSource
  void eachWaitsForTheOtherAndIsHandedTheLock(Form form) throws Exception {
    ReleasedScript old = new ReleasedScript(outsider(), prefix, "a", /* redlock= */ false);
    MutexClient client = settled(client(NO_HEARTBEAT));
    long before = old.run("try", "first").number();
    assertThat(form.of(client, "a").tryAcquire()).isEmpty();
    CompletableFuture<Hold> waiter = form.ofAnHour(client, "a").acquireAsync(PATIENCE);
    await().until(() -> waiters(client, "a") == 1);
    assertThat(old.run("wait", "second").status()).isEqualTo(QUEUED);

    assertThat(old.run("leave", "first").status()).isEqualTo(DONE);

    Hold hold = get(waiter);
    assertThat(old.run("check", "second").status()).isEqualTo(QUEUED);
    hold.close();
    assertThat(old.run("check", "second").status()).isEqualTo(QUEUED);
    assertThat(old.run("try", "third").status()).isEqualTo(BUSY);
    assertThat(client.admin().breakHold("a", hold.id())).isTrue();
    ReleasedScript.Answer after = old.run("check", "second");
    assertThat(after.status()).isEqualTo(GRANTED);
    assertThat(List.of(before, hold.fencingToken(), after.number())).isSorted();
  }

  @Test
  void theReleaseHandsTheLockToAThreadOfAnyNameAndItsWaitersAreListed() throws Exception {
    ReleasedScript old = new ReleasedScript(outsider(), prefix, "a", /* redlock= */ false);
    MutexClient client = settled(client(NO_HEARTBEAT));
    old.run("try", "first");
    String thread = "a b\t/!+%\n打";
    FutureTask<Hold> waiter = new FutureTask<>(() -> client.mutex("a").acquire(PATIENCE));
    new Thread(waiter, thread).start();
    await().until(() -> waiters(client, "a") == 1);
    old.run("wait", "second");
    assertThat(client.admin().waiters("a", 5))
        .extracting(MutexWaiter::thread)
        .containsExactly(thread, "");

    old.run("leave", "first");

    Hold hold = waiter.get();
    assertThat(client.admin().inspect("a").orElseThrow().thread()).isEqualTo(thread);
    assertThat(old.run("check", "second").status()).isEqualTo(QUEUED);
    hold.close();
    assertThat(old.run("check", "second").status()).isEqualTo(GRANTED);
  }

  @Test
  void aReaderThatTheReleaseLetsInAloneIsJoinedByThoseBehindIt() throws Exception {
    ReleasedScript old = new ReleasedScript(outsider(), prefix, "a", /* redlock= */ false);
    MutexClient client = client("lease=4s");
    old.run("try", "writer");
    List<CompletableFuture<Hold>> readers = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      readers.add(client.mutex("a").shared().acquireAsync(PATIENCE));
    }
    await().until(() -> waiters(client, "a") == 3);

    old.run("leave", "writer");

    get(CompletableFuture.allOf(readers.toArray(CompletableFuture[]::new)));
    assertThat(client.admin().holders("a")).hasSize(3).allMatch(MutexInfo::isShared);
    readers.forEach(reader -> reader.join().close());
    assertThat(old.run("try", "next").status()).isEqualTo(GRANTED);
  }

  @Test
  void theSameHoldsOnRedlock() throws Exception {
    RedlockServers redlock = closing(RedlockServers.start(3));
    List<ReleasedScript> old = new ArrayList<>();
    for (RedisServer each : redlock.servers()) {
      Jedis redis = closing(new Jedis(each.host(), each.port(), (int) PATIENCE.toMillis()));
      old.add(new ReleasedScript(redis, "dmutex:", "a", /* redlock= */ true));
    }
    long token = old.stream().mapToLong(s -> s.run("vote", "first").number()).max().orElseThrow();
    assertThat(old).allMatch(script -> script.run("seal" + token, "first").status() == DONE);
    MutexClient client = connect(redlock.uri(), "lease=4s", "timeout=30s");
    CompletableFuture<Hold> reader = client.mutex("a").shared().acquireAsync(PATIENCE);
    await().until(() -> waiters(client, "a") == 1);

    old.forEach(script -> script.run("leave", "first"));

    assertThat(get(reader).fencingToken()).isGreaterThan(token);
    assertThat(old.stream().filter(script -> script.run("vote", "second").status() == BUSY))
        .hasSizeGreaterThan(1);
    get(reader).close();
    await().until(() -> old.stream().allMatch(s -> s.run("vote", "second").status() == GRANTED));
  }
}
