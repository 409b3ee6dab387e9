package io.dmutex.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.redis.OnBothDrivers;
import io.dmutex.testkit.server.RedisReplication;
import io.dmutex.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

class ReplicaAcknowledgementTest extends ClientTestBase {
  private final RedisReplication redis = closing(RedisReplication.start(1));
  private final RedisServer primary = redis.primary();
  private final RedisServer replica = redis.replicas().get(0);

  @OnBothDrivers
  void aGrantIsOnTheReplicaBeforeItCounts(String driver) throws Exception {
    MutexClient client = client(driver);
    for (int i = 0; i < 5; i++) {
      Hold direct = client.mutex("a").acquire(PATIENCE);
      assertThat(replica.command("GET", "dmutex:a").get(0)).contains(direct.id());
      CompletableFuture<Hold> waiter = queue(client, "a");
      direct.close();
      try (Hold handedOver = get(waiter)) {
        assertThat(replica.command("GET", "dmutex:a").get(0)).contains(handedOver.id());
      }
    }
  }

  @OnBothDrivers
  void tooFewAcknowledgementsFailTheAttemptAndUndoIt(String driver) {
    // With a short lease the key would go by itself, and a slow WAIT would pass for silence.
    MutexClient client = connect(redis.uri(), driver, "replicas=1", "lease=1h", "timeout=30s");
    redis.pauseReplication();

    assertThatThrownBy(() -> client.mutex("a").tryAcquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("only 0 of the 1 replicas");
    assertThatThrownBy(() -> client.mutex("b").acquire(Duration.ofSeconds(2)))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("replicas");
    await().until(() -> primary.command("EXISTS", "dmutex:a", "dmutex:b").equals(List.of("0")));
  }

  @OnBothDrivers
  void aHandOverWaitsForTheReplicaWithoutHoldingUpOtherLocks(String driver) throws Exception {
    MutexClient client = client(driver);
    Hold other = client.mutex("other").acquire(PATIENCE);
    Hold first = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(client, "a");
    redis.pauseReplication();

    first.close();
    Thread.sleep(4500);

    assertThat(second).isNotDone();
    other.close();
    assertThat(primary.command("EXISTS", "dmutex:other")).containsExactly("0");
    redis.resumeReplication();
    assertThat(get(second).fencingToken()).isGreaterThan(first.fencingToken());
  }

  @OnBothDrivers
  void aWaitRidesOutItsPrimaryBeingDemoted(String driver) throws Exception {
    MutexClient client = connect(redis.uri(), driver, "replicas=1", "lease=1h", "restart-wait=1s");
    redis.pauseReplication();
    CompletableFuture<Hold> waiter = client.mutex("a").acquireAsync(PATIENCE);
    await().until(() -> primary.command("INFO").get(0).contains("blocked_clients:1"));

    primary.command("REPLICAOF", replica.host(), String.valueOf(replica.port()));
    primary.command("REPLICAOF", "NO", "ONE");
    redis.resumeReplication();

    assertThat(get(waiter).isValid()).isTrue();
  }

  private MutexClient client(String driver) {
    return connect(redis.uri(), driver, "replicas=1", "lease=4s", "timeout=30s");
  }
}
