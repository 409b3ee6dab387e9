package io.dmutex.redis.forgetting;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisServer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A server forgets a lock and its queue before it hears that the lock has been passed on. */
class PassedOnTest extends ClientTestBase {
  @ParameterizedTest
  @EnumSource
  void theHeirKeepsItsHold(Mishap mishap) throws Exception {
    RedisServer server = closing(Mishap.settings().start());
    FaultProxy network = closing(server.newProxy());
    MutexClient client = connect(server.uri(network), "lease=1h", "timeout=30s");
    Hold first = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> next = queue(client, "a");
    server.command("SAVE");

    network.stall();
    first.releaseAsync();
    Hold heir = get(next);
    mishap.befall(server);
    network.heal();

    await().until(() -> server.command("GET", "dmutex:a").toString().contains(heir.id()));
    heir.ensureValid();
    assertThat(connect(server.uri()).mutex("a").tryAcquire()).isEmpty();
  }
}
