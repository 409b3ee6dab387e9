package io.dmutex.redis;

import static io.dmutex.redis.Startup.settled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.redis.internal.RedisBackend;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.config.RedisUri;
import io.dmutex.redis.internal.driver.Closer;
import io.dmutex.redis.internal.driver.Connection;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** How often a client dials, and how it keeps a connection alive. */
class ConnectionTest extends ClientTestBase {
  private final RedisServer server = closing(RedisServer.startLocal());

  @OnBothDrivers
  void dialsSlowDownInAnOutage(String driver) throws Exception {
    AtomicBoolean down = new AtomicBoolean();
    MockProxy balancer = proxy((command, passOn) -> down.get() ? MockProxy.HANG_UP : passOn.get());
    MutexClient client = connect(balancer.uri("redis"), driver, "lease=1h");
    client.mutex("held").acquire(PATIENCE);

    down.set(true);
    CompletableFuture<Hold> waiter = client.mutex("a").acquireAsync(PATIENCE.multipliedBy(2));

    assertAtMostFiveDialsASecond(balancer);
    down.set(false);
    assertThat(get(waiter).isValid()).isTrue();
  }

  @Test
  void dialsSlowDownWhileANameStillLeadsToTheDemotedServer() throws Exception {
    MockProxy replica = proxy((command, passOn) -> "role:slave");
    MutexClient client = connect(replica.uri("redis").replace("127.0.0.1", "localhost"));
    CompletableFuture<Hold> waiter = client.mutex("a").acquireAsync(PATIENCE.multipliedBy(2));

    assertAtMostFiveDialsASecond(replica);
    assertThat(waiter).isNotDone();
    assertThatThrownBy(() -> client.mutex("b").tryAcquire())
        .hasMessageContaining("networkaddress.cache.ttl");
  }

  @OnBothDrivers
  void aSubscriptionThatEndsBeforeTheClientHasTakenItOverIsReplaced(String driver) {
    RedisUri uri = RedisUri.of(MutexUri.parse(server.uri() + "?lease=1h&" + driver));
    RedisBackend.DriverFactory drivers =
        (intervals, threads) ->
            new LosesFirstSubscription(RedisBackend.driverFor(uri).apply(intervals, threads));

    settled(closing(MutexClients.of(RedisBackend.open(uri.deployment(), uri.settings(), drivers))));

    await().until(() -> server.command("PUBSUB", "NUMSUB", "dmutex:grants:all").contains("1"));
  }

  @OnBothDrivers
  void anIdleConnectionIsProbedWithinFifteenSeconds(String driver) throws Exception {
    assumeTrue(Files.exists(Path.of("/proc/net/tcp6")), "Only Linux shows a socket's timers");

    connect(server.uri(), driver, "lease=1h").mutex("a").acquire(PATIENCE);

    await()
        .untilAsserted(
            () -> assertThat(keepAliveTimers()).hasSize(2).allMatch(ticks -> ticks <= 1500));
  }

  private MockProxy proxy(MockProxy.Rule rule) throws IOException {
    return closing(new MockProxy(List.of(server), rule));
  }

  private static void assertAtMostFiveDialsASecond(MockProxy proxy) {
    int before = proxy.dials();
    await().until(() -> proxy.dials() >= before + 6);
    long began = System.nanoTime();
    int settled = proxy.dials();
    await().until(() -> proxy.dials() >= settled + 9);
    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(1600));
  }

  /** Returns the hundredths of a second until each connection to the server is probed. */
  private List<Long> keepAliveTimers() throws IOException {
    List<String> sockets = new ArrayList<>(Files.readAllLines(Path.of("/proc/net/tcp")));
    sockets.addAll(Files.readAllLines(Path.of("/proc/net/tcp6")));
    return sockets.stream()
        .map(line -> line.strip().split(" +", -1))
        .filter(fields -> fields[2].endsWith(":%04X".formatted(server.port())))
        .filter(fields -> fields[5].startsWith("02:"))
        .map(fields -> Long.parseLong(fields[5].substring(3), 16))
        .toList();
  }

  private final class LosesFirstSubscription implements Driver {
    private final Driver real;
    private final AtomicBoolean first = new AtomicBoolean(true);

    LosesFirstSubscription(Driver real) {
      this.real = real;
    }

    @Override
    public Closer subscribe(
        Endpoint endpoint, List<byte[]> channels, Consumer<byte[]> onMessage, Runnable onClosed) {
      CompletableFuture<Void> ended = new CompletableFuture<>();
      CompletableFuture<Void> reported = ended.thenRun(onClosed);
      Closer subscription =
          real.subscribe(endpoint, channels, onMessage, () -> ended.complete(null));
      if (first.getAndSet(false)) {
        server.command("CLIENT", "KILL", "TYPE", "pubsub");
        reported.join();
      }
      return subscription;
    }

    @Override
    public Connection connect(Endpoint endpoint, Runnable onClosed) {
      return real.connect(endpoint, onClosed);
    }

    @Override
    public int slotOf(byte[] key) {
      return real.slotOf(key);
    }

    @Override
    public void close() {
      real.close();
    }
  }
}
