package io.dmutex.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.testkit.proxy.FaultProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A lock passes between a client's neighbours in the queue without an answer from the server. */
class PassingTest extends PostgresTestBase {
  @Test
  void aRowOfWaitersIsServedWhileTheNetworkStalls() throws Exception {
    FaultProxy network = closing(server.newProxy());
    MutexClient client = client(network, "lease=1h");
    MutexClient other = client("lease=1h");
    Hold first = other.mutex("a").acquire(PATIENCE);
    List<CompletableFuture<Hold>> row =
        Stream.generate(() -> client.mutex("a").acquireAsync(PATIENCE)).limit(6).toList();
    await().until(() -> waiters(client, "a") == row.size());
    CompletableFuture<Hold> last = queue(other, "a");
    first.close();
    get(row.get(0));

    network.stall();
    List<Long> tokens = new ArrayList<>(List.of(first.fencingToken()));
    for (CompletableFuture<Hold> next : row) {
      tokens.add(get(next).fencingToken());
      get(next).releaseAsync();
    }
    assertThat(last).isNotDone();
    network.heal();
    tokens.add(get(last).fencingToken());

    assertThat(tokens).isSorted().doesNotHaveDuplicates();
    get(last).close();
    assertThat(number("select count(*) from #.attempts")).isZero();
  }
}
