package io.dmutex.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisServer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What else is on the server must neither stall it nor pass for an outage. */
class CrowdedServerTest extends ClientTestBase {
  private final RedisServer server = closing(RedisServer.start());

  @Test
  void deadWaitersAreRemovedAFewAtATimeAndTheLivingOneIsServed() throws Exception {
    MutexClient client = connect(server.uri(), "lease=1h", "timeout=30s");
    Hold first = connect(server.uri(), "lease=1h", "timeout=30s").mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> living = queue(client, "a");
    // First, since any poll of the living waiter begins the removal.
    server.command("CONFIG", "RESETSTAT");
    addDeadWaitersAhead(10_000);

    first.close();

    assertThat(get(living).fencingToken()).isGreaterThan(first.fencingToken());
    assertThat(scriptRuns()).isGreaterThanOrEqualTo(10);
  }

  @Test
  void aLockThatOnlyTheDeadWantIsFree() {
    addDeadWaitersAhead(10_000);

    assertThat(connect(server.uri(), "timeout=30s").mutex("a").tryAcquire()).isPresent();

    assertThat(server.command("EVAL", "return redis.call('ZCARD', 'dmutex:a\\255queue')", "0"))
        .containsExactly("9000");
  }

  @Test
  void aListingMayTakeLongerThanTheTimeout() throws Exception {
    server.command("EVAL", "for i = 1, 100000 do redis.call('SET', 'other:' .. i, '') end", "0");
    FaultProxy network = closing(server.newProxy());
    MutexClient client = connect(server.uri(network), "timeout=2s");
    client.mutex("a").acquire(PATIENCE);

    // A hundred pages at this rate take twice the time-out.
    network.delay(Direction.TO_SERVER, Duration.ofMillis(40));

    assertThat(client.admin().list("", 10)).extracting(MutexInfo::name).containsExactly("a");
  }

  private void addDeadWaitersAhead(int count) {
    String add =
        """
        for i = 1, ARGV[1] do
          local entry = 'dmutex1 ' .. i .. ' client 1 host '
          redis.call('ZADD', 'dmutex:a\\255queue', i, entry)
          redis.call('ZADD', 'dmutex:a\\255deadlines', 1, entry)
        end
        """;
    server.command("EVAL", add, "0", String.valueOf(count));
  }

  private int scriptRuns() {
    Matcher calls =
        Pattern.compile("cmdstat_evalsha:calls=(\\d+)")
            .matcher(server.command("INFO", "commandstats").get(0));
    return calls.find() ? Integer.parseInt(calls.group(1)) : 0;
  }
}
