package io.dmutex.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.internal.MutexClients;
import io.dmutex.spi.Finding;
import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.server.RedisServer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** A server that cannot take a lock says why, and never passes for a busy lock. */
class UnfitServerTest extends ClientTestBase {
  private final RedisServer server = closing(RedisServer.startLocal());

  @OnBothDrivers
  void aFullServerRefusesGrantsButKeepsAndFreesHolds(String driver) throws Exception {
    MutexClient client = client(driver, "lease=4s");
    Hold hold = client.mutex("held").acquire(PATIENCE);
    // Each has a client to itself, since one write lets a whole batch pass.
    Hold reader = Form.SHARED.of(client(driver, "lease=4s"), "read").acquire(PATIENCE);
    Hold kept = Form.EXCLUSIVE.ofAnHour(client(driver, "lease=4s"), "kept").acquire(PATIENCE);
    server.command("CONFIG", "SET", "maxmemory", "1");

    assertUnavailable(client, "OOM");
    Thread.sleep(4000);
    List.of(hold, reader, kept).forEach(Hold::close);
    assertThat(server.command("EXISTS", "dmutex:held", "dmutex:read")).containsExactly("0");

    CompletableFuture<Hold> patient = client.mutex("a").acquireAsync(PATIENCE);
    server.command("CONFIG", "SET", "maxmemory", "0");
    assertThat(get(patient).isValid()).isTrue();
  }

  @Test
  void aGrantThatAFullServerRefusesLendsNoTokenToTheRestOfItsBatch() throws Exception {
    // As after the clock was set back.
    server.command("EVAL", "redis.call('SET', 'dmutex:\\255token', '8000000000000000')", "0");
    MutexClient client = client("lease=1h");
    // A reader, since after an exclusive hold the waiter's ticket would serve as its token.
    Hold first = client.mutex("a").shared().acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(client, "a");
    server.command("CONFIG", "SET", "maxmemory", "1");
    server.freeze();
    // The first of these fill the batches in flight, so that the last travel with the release.
    for (int i = 0; i < 100; i++) {
      client.mutex("other" + i).acquireAsync(PATIENCE);
    }
    first.releaseAsync();
    server.resume();

    long token = get(second).fencingToken();

    String counter =
        server.command("EVAL", "return redis.call('GET', 'dmutex:\\255token')", "0").get(0);
    assertThat(Long.parseLong(counter)).isGreaterThanOrEqualTo(token);
  }

  @OnBothDrivers
  void aReadOnlyServer(String driver) {
    server.command("REPLICAOF", Ports.LOOPBACK, String.valueOf(Ports.free()));
    assertUnavailable(client(driver), "READONLY");
  }

  @OnBothDrivers
  void aReadOnlyServerDoesNotPassItsStaleKeyForAHolder(String driver) {
    server.command("SET", "dmutex:a", "released long ago");
    server.command("REPLICAOF", Ports.LOOPBACK, String.valueOf(Ports.free()));
    assertUnavailable(client(driver), "READONLY");
  }

  @OnBothDrivers
  void aReplicaThatTakesWrites(String driver) throws Exception {
    MutexClient connectedBefore = client(driver);
    connectedBefore.mutex("a").acquire(PATIENCE).close();
    server.command("CONFIG", "SET", "replica-read-only", "no");
    server.command("REPLICAOF", Ports.LOOPBACK, String.valueOf(Ports.free()));

    assertUnavailable(connectedBefore, "is a replica");
    assertThatThrownBy(() -> MutexClients.check(client(driver)))
        .hasMessageContaining("is a replica");
    server.command("ACL", "SETUSER", "default", "-info");
    assertUnavailable(client(driver), "is a replica");
  }

  @OnBothDrivers
  void aServerThatIsStillLoading(String driver) throws Exception {
    assumeFalse(
        server.command("INFO").get(0).contains("redis_version:6."),
        "Redis 6 cannot be told to answer often while it loads");
    String fill = "for i = 1, 3000 do redis.call('SET', 'k' .. i, string.rep('x', 1100)) end";
    server.command("EVAL", fill, "0");
    server.command("CONFIG", "SET", "rdbcompression", "no");
    server.command("CONFIG", "SET", "appendonly", "no");
    server.command("CONFIG", "SET", "key-load-delay", "30000");
    server.command("CONFIG", "SET", "loading-process-events-interval-bytes", "1024");
    server.command("SAVE");
    server.command("CONFIG", "REWRITE");
    server.kill();
    ExecutorService restarter = Executors.newSingleThreadExecutor();
    Future<?> restart = restarter.submit(server::restart);
    restarter.shutdown();
    await().ignoreExceptions().until(() -> server.command("INFO").get(0).contains("loading:1"));

    try {
      assertUnavailable(client(driver), "LOADING");
    } finally {
      server.command("CONFIG", "SET", "key-load-delay", "0");
      restart.get();
    }
  }

  @OnBothDrivers
  void aServerThatDeniesACommand(String driver) {
    server.command("ACL", "SETUSER", "default", "-set");
    assertUnavailable(client(driver), "can't run this command", "no permissions to run");
    server.command("ACL", "SETUSER", "default", "+set", "-evalsha", "-eval");
    assertUnavailable(client(driver), "NOPERM");
  }

  @OnBothDrivers
  void aServerThatForgotTheScriptGetsItAgain(String driver) throws Exception {
    Mutex mutex = client(driver).mutex("a");
    Hold hold = mutex.acquire(PATIENCE);
    server.command("SCRIPT", "FLUSH");
    hold.close();
    assertThat(mutex.tryAcquire()).isPresent();
  }

  @Test
  void anEvictionPolicyDrawsOneWarning() throws Exception {
    server.command("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    PrintStream standardError = System.err;
    System.setErr(new PrintStream(log, true, UTF_8));
    MutexClient client;
    try {
      client = client();
      client.mutex("a").acquire(PATIENCE).close();
      server.command("CLIENT", "KILL", "TYPE", "normal");
      client.mutex("a").acquire(PATIENCE).close();
    } finally {
      System.setErr(standardError);
    }

    assertThat(log.toString(UTF_8).lines().filter(line -> line.contains(server.address())))
        .singleElement()
        .asString()
        .contains("WARN", "volatile-lru", "noeviction");
    assertThat(MutexClients.check(client))
        .filteredOn(finding -> finding.verdict() != Finding.Verdict.OK)
        .extracting(Finding::topic)
        .containsExactly("eviction policy");
  }

  private MutexClient client(String... options) {
    return connect(server.uri() + "?timeout=30s", options);
  }

  private static void assertUnavailable(MutexClient client, String... anyReason) {
    Mutex mutex = client.mutex("a");
    assertThatThrownBy(mutex::tryAcquire)
        .isInstanceOf(MutexUnavailableException.class)
        .message()
        .containsAnyOf(anyReason);
    assertThatThrownBy(() -> mutex.tryAcquire(Duration.ofSeconds(2)))
        .isInstanceOf(MutexUnavailableException.class);
  }
}
