package io.dmutex.redis;

import static io.dmutex.internal.lease.Status.DONE;
import static io.dmutex.internal.lease.Status.GRANTED;
import static io.dmutex.internal.lease.Status.QUEUED;
import static io.dmutex.redis.Startup.settled;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A lock passes between a client's neighbours in the queue without an answer from the server. */
class PassingTest extends RedisTestBase {
  private FaultProxy network;

  @OnBothDrivers
  void aRowOfWaitersIsServedWhileTheNetworkStalls(String driver) throws Exception {
    MutexClient client = behindProxy(driver);
    MutexClient other = client(NO_HEARTBEAT);
    Hold first = other.mutex("a").acquire(PATIENCE);
    List<CompletableFuture<Hold>> row = Stream.generate(() -> queue(client, "a")).limit(4).toList();
    CompletableFuture<Hold> last = queue(other, "a");

    assertPassesAlongWhileStalled(network, first, row, last);

    assertThat(outsider().keys(prefix + "a*")).isEmpty();
  }

  @Test
  void itDoesNotPassAWaiterOfTheLastRelease() throws Exception {
    ReleasedScript old = new ReleasedScript(outsider(), prefix, "a", /* redlock= */ false);
    MutexClient client = client(NO_HEARTBEAT);
    Hold first = client.mutex("a").acquire(PATIENCE);
    assertThat(old.run("wait", "old").status()).isEqualTo(QUEUED);
    CompletableFuture<Hold> second = queue(client, "a");
    CompletableFuture<Hold> third = queue(client, "a");

    first.close();
    ReleasedScript.Answer between = old.run("check", "old");
    assertThat(between.status()).isEqualTo(GRANTED);
    assertThat(second).isNotDone();
    // Its script draws a new token, which is above the tickets of both waiters.
    assertThat(old.run("leave", "old").status()).isEqualTo(DONE);
    get(second).close();

    assertThat(
            List.of(
                first.fencingToken(),
                between.number(),
                get(second).fencingToken(),
                get(third).fencingToken()))
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void aMinimumHoldIsNotPassedOn() throws Exception {
    MutexClient client = client(NO_HEARTBEAT);
    MutexOptions forAnHour = MutexOptions.defaults().withMinHold(Duration.ofHours(1));
    Hold first = client.mutex("a", forAnHour).acquire(PATIENCE);
    CompletableFuture<Hold> next = queue(client, "a");

    first.close();

    assertThat(next).isNotDone();
    assertThat(client.admin().inspect("a").orElseThrow().holdId()).isEqualTo(first.id());
  }

  @Test
  void aBreakThatTheHolderHasNotHeardOfEndsOnlyItsOwnHold() throws Exception {
    MutexClient client = behindProxy("client=lettuce");
    Hold first = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> next = queue(client, "a");
    network.delay(Direction.TO_CLIENT, Duration.ofSeconds(1));

    assertThat(client(NO_HEARTBEAT).admin().breakHold("a", first.id())).isTrue();

    first.releaseAsync();
    Hold heir = get(next);
    network.heal();
    await().until(() -> client.admin().inspect("a").orElseThrow().holdId().equals(heir.id()));
    get(next).close();
  }

  private MutexClient behindProxy(String driver) {
    network = closing(server.newProxy());
    // A waiter that queued during the restart wait may think it still on, and then takes no pass.
    return settled(
        connect(server.uri(network), "restart-wait=0s", "prefix=" + prefix, driver, NO_HEARTBEAT));
  }
}
