package io.dmutex.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.testkit.proxy.FaultProxy;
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

    assertPassesAlongWhileStalled(network, first, row, last);

    assertThat(number("select count(*) from #.attempts")).isZero();
  }

  @Test
  void anHeirWhosePlaceHadRunOutStillExcludesOthers() throws Exception {
    MutexClient client = quietClient();
    MutexClient other = client("lease=1h");
    Hold first = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> next = queue(client, "a");
    // A hold that has been put back has a new ticket. So other's horizon lies past the dead place.
    sql("update #.attempts set ticket = nextval('#.numbers') where token > 0");
    sql("update #.attempts set expires = now() where token = 0");
    assertThat(other.mutex("a").tryAcquire()).isEmpty();

    first.close();

    get(next).ensureValid();
    assertThat(other.mutex("a").tryAcquire()).isEmpty();
  }
}
