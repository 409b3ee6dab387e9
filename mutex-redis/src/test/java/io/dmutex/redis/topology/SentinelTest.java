package io.dmutex.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.MutexUnavailableException;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.redis.OnBothDrivers;
import io.dmutex.testkit.server.RedisSentinel;
import io.dmutex.testkit.server.RedisServer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SentinelTest extends ClientTestBase {
  private final RedisSentinel redis = closing(RedisSentinel.start(1, RedisServer.builder()));

  @OnBothDrivers
  void aReplicatedHoldAndItsQueueSurviveAFailover(String driver) throws Exception {
    MutexClient holder = connect(redis.uri(), driver, "lease=1h", "restart-wait=1s", "timeout=30s");
    MutexClient waiter = connect(redis.uri(), driver, "lease=1h", "restart-wait=1s", "timeout=30s");
    Hold first = holder.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> second = waiter.mutex("a").acquireAsync(PATIENCE.multipliedBy(4));
    await().until(() -> waiters(holder, "a") == 1);
    redis.awaitReplicated();

    redis.failOver();

    await().ignoreExceptions().until(() -> waiters(holder, "a") == 1);
    assertThat(second).isNotDone();
    first.close();
    assertThat(get(second).fencingToken()).isGreaterThan(first.fencingToken());
  }

  @OnBothDrivers
  void aHoldThatNoReplicaHadIsPutBackOnTheNewPrimary(String driver) throws Exception {
    // No heartbeat falls within the test: the change of primary itself must wake the holder.
    MutexClient holder = connect(redis.uri(), driver, "lease=1h");
    redis.pauseReplication();
    Hold hold = holder.mutex("a").acquire(PATIENCE);

    RedisServer primary = redis.failOver();

    await().until(() -> primary.command("GET", "dmutex:a").toString().contains(hold.id()));
    MutexClient newcomer = connect(redis.uri(), driver, "timeout=30s");
    assertThat(newcomer.mutex("a").tryAcquire()).isEmpty();
    assertThatThrownBy(() -> newcomer.mutex("b").tryAcquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("taken over from another primary");
    hold.ensureValid();
  }

  @Test
  void clientsFollowASwitchWithOneSentinelDeadAndTheOldPrimaryUp() throws Exception {
    redis.sentinels().get(0).kill();
    MutexClient lettuce = connect(redis.uri(), "client=lettuce");
    MutexClient jedis = connect(redis.uri(), "client=jedis");
    assertHandsOver(lettuce, jedis, "a");

    RedisServer primary = redis.switchOver();

    for (MutexClient client : new MutexClient[] {lettuce, jedis}) {
      await()
          .ignoreException(MutexLostException.class)
          .until(
              () ->
                  client
                      .mutex("b")
                      .call(PATIENCE, hold -> !primary.command("GET", "dmutex:b").isEmpty()));
    }
    assertHandsOver(jedis, lettuce, "a");

    MutexClient mistaken = connect(redis.uri().replace("=locks", "=other"), "timeout=30s");
    assertThatThrownBy(() -> mistaken.mutex("a").tryAcquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("No such master");
  }
}
