package io.dmutex.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.testkit.server.RedisServer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Sentinels behind one address, so that the client hears one at a time. They are mocked. */
class SentinelAddressTest extends ClientTestBase {
  private record View(RedisServer listed, RedisServer named, int epoch, String flags) {}

  private final RedisServer old = closing(RedisServer.start());
  private final RedisServer promoted = closing(RedisServer.start());
  private final AtomicInteger questions = new AtomicInteger();
  private volatile View view = new View(old, old, 1, "master");

  @OnBothDrivers
  void aHoldMovesBeforeTheOtherReplicasHaveCaughtUp(String driver) throws Exception {
    promoted.command("FLUSHALL");
    Hold hold = client(driver).mutex("a").acquire(PATIENCE);

    view = new View(old, promoted, 2, "master,failover_in_progress");

    await().until(() -> promoted.command("GET", "dmutex:a").toString().contains(hold.id()));
  }

  @Test
  void aSentinelThatMissedTheFailoverDoesNotLeadBack() throws Exception {
    view = new View(promoted, promoted, 2, "master");
    MutexClient client = client("client=jedis");
    client.mutex("a").acquire(PATIENCE);

    view = new View(old, old, 1, "master");
    int asked = questions.get();
    await().until(() -> questions.get() > asked + 1);
    client.mutex("b").acquire(PATIENCE);

    assertThat(old.command("KEYS", "dmutex:?")).isEmpty();
  }

  private MutexClient client(String driver) throws IOException {
    MockProxy sentinel = closing(new MockProxy(List.of(), (command, none) -> answer(command)));
    return connect(sentinel.uri("redis-sentinel"), driver, "master=locks", "lease=1h");
  }

  private Object answer(List<String> command) {
    View now = view;
    if (command.contains("GET-MASTER-ADDR-BY-NAME")) {
      return List.of(now.named().host(), "" + now.named().port());
    }
    if (!command.contains("MASTER")) {
      return MockProxy.error("ERR unknown command");
    }
    questions.incrementAndGet();
    String state =
        "ip %s port %d config-epoch %d flags %s"
            .formatted(now.listed().host(), now.listed().port(), now.epoch(), now.flags());
    return List.of(state.split(" ", -1));
  }
}
