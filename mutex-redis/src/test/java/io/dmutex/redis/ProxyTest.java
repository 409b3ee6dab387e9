package io.dmutex.redis;

import static io.dmutex.redis.MockProxy.HANG_UP;
import static io.dmutex.redis.MockProxy.error;
import static io.dmutex.redis.MockProxy.isScript;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.internal.MutexClients;
import io.dmutex.spi.Finding.Verdict;
import io.dmutex.testkit.server.RedisServer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.util.JedisClusterCRC16;

/** The rules of proxies and hosted services, as their documentation gives them. */
class ProxyTest extends ClientTestBase {
  private static final String NO_HEARTBEAT = "lease=1h";

  private final RedisServer server = closing(RedisServer.start());

  @Test
  void envoyRoutesAWholeBatchByItsFirstKey() throws Exception {
    MockProxy proxy =
        closing(
            new MockProxy(
                List.of(server, closing(RedisServer.start())),
                (command, passOn) -> isScript(command) ? passOn.get() : error("invalid request")));
    MutexClient first = connect(proxy.uri("redis"), "client=jedis", NO_HEARTBEAT);
    MutexClient second = connect(proxy.uri("redis"), "client=lettuce", NO_HEARTBEAT);
    List<String> names = IntStream.range(0, 200).mapToObj(i -> "order-" + i).toList();

    for (CompletableFuture<Hold> hold :
        names.stream().map(name -> first.mutex(name).acquireAsync(PATIENCE)).toList()) {
      get(hold);
    }

    assertThat(names).filteredOn(name -> second.mutex(name).tryAcquire().isPresent()).isEmpty();
    assertThat(second.admin().list("order-", 1000)).hasSameSizeAs(names);
  }

  @OnBothDrivers
  void envoysPassingFailuresEndNeitherAWaitNorARelease(String driver) throws Exception {
    AtomicInteger failures = new AtomicInteger(6);
    MockProxy proxy =
        proxy(
            (command, passOn) ->
                isScript(command) && failures.getAndDecrement() > 0
                    ? error("upstream failure")
                    : passOn.get());

    Hold hold = connect(proxy.uri("redis"), driver, NO_HEARTBEAT).mutex("a").acquire(PATIENCE);
    failures.set(6);
    hold.close();

    await().until(() -> server.command("EXISTS", "dmutex:a").contains("0"));
  }

  @Test
  void aGrantWhoseReplyAProxyFailsIsGivenBack() throws Exception {
    MockProxy proxy =
        proxy(
            (command, passOn) -> {
              Object reply = passOn.get();
              return command.contains("try") ? error("upstream failure") : reply;
            });
    MutexClient client = connect(proxy.uri("redis"), NO_HEARTBEAT);

    assertThatThrownBy(() -> client.mutex("a").tryAcquire()).hasMessageContaining("upstream");

    await().until(() -> server.command("EXISTS", "dmutex:a").contains("0"));
  }

  @OnBothDrivers
  void twemproxyHangsUpOnCommandsThatItDoesNotKnow(String driver) throws Exception {
    MockProxy proxy =
        proxy(
            (command, passOn) ->
                isScript(command) || command.contains("PING") ? passOn.get() : HANG_UP);
    MutexClient client = connect(proxy.uri("redis"), driver);

    assertThat(client.mutex("first").tryAcquire()).isPresent();
    assertHandsOver(client, connect(proxy.uri("redis"), driver), "a");

    MutexClient polling = connect(proxy.uri("redis"), driver, NO_HEARTBEAT);
    Hold writer = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> reader = Form.SHARED.ofAnHour(polling, "a").acquireAsync(PATIENCE);
    CompletableFuture<Hold> permit = Form.PERMIT.of(polling, "a").acquireAsync(PATIENCE);
    await().until(() -> waiters(client, "a") == 2);
    writer.close();
    assertThat(get(permit).fencingToken()).isGreaterThan(get(reader).fencingToken());
  }

  @OnBothDrivers
  void elastiCacheServerlessWantsAKeyWithEveryScript(String driver) throws Exception {
    AtomicInteger port = new AtomicInteger();
    MockProxy proxy =
        proxy(
            (command, passOn) -> {
              if (command.equals(List.of("CLUSTER", "SLOTS"))) {
                return List.of(List.of(0, 16_383, List.of("127.0.0.1", port.get())));
              }
              return isScript(command) && command.get(2).equals("0")
                  ? error("ERR Lua scripts without any input keys are not supported.")
                  : passOn.get();
            });
    port.set(proxy.port());
    MutexClient client = connect(proxy.uri("redis-cluster"), driver, "prefix={dmutex}:");

    client.mutex("a").acquire(PATIENCE);

    assertThat(client.admin().list("", 10)).hasSize(1);
    assertThat(MutexClients.check(client)).isNotEmpty().allMatch(f -> f.verdict() == Verdict.OK);
  }

  @OnBothDrivers
  void redisEnterpriseNeedsATagInThePrefixAndIsToldSo(String driver) throws Exception {
    MockProxy proxy =
        proxy(
            (command, passOn) -> {
              if (command.contains("CLUSTER")) {
                return error("ERR command is not allowed");
              }
              return isScript(command) && slotsIn(command) > 1
                  ? error("CROSSSLOT Keys in request don't hash to the same slot")
                  : passOn.get();
            });

    assertEndsAnEndlessWait(connect(proxy.uri("redis"), driver), "prefix={dmutex}:");
    assertEndsAnEndlessWait(connect(proxy.uri("redis-cluster"), driver), "prefix={dmutex}:");
    MutexClient tagged = connect(proxy.uri("redis"), driver, "prefix={dmutex}:");
    assertHandsOver(tagged, tagged, "a");
  }

  @Test
  void alibabasCheckOfScriptsIsNamed() throws Exception {
    String refusal =
        "ERR bad lua script for redis cluster, all the keys that the script uses should be passed"
            + " using the KEYS array";
    MockProxy proxy = proxy((command, passOn) -> isScript(command) ? error(refusal) : passOn.get());

    assertEndsAnEndlessWait(connect(proxy.uri("redis")), "script_check_enable");
  }

  @Test
  void aCommandThatAServiceLacksIsNamed() throws Exception {
    MockProxy noWait =
        proxy(
            (command, passOn) ->
                command.contains("WAIT") ? error("ERR unknown command 'wait'") : passOn.get());
    assertEndsAnEndlessWait(connect(noWait.uri("redis"), "replicas=1"), "replicas needs");

    RedisServer noTime =
        closing(RedisServer.builder().user("u", "pw", "+@all -time ~* &*").start());
    assertEndsAnEndlessWait(connect(noTime.uri()), "TIME in scripts");
  }

  private MockProxy proxy(MockProxy.Rule rule) throws IOException {
    return closing(new MockProxy(List.of(server), rule));
  }

  private static long slotsIn(List<String> script) {
    return script.subList(3, 3 + Integer.parseInt(script.get(2))).stream()
        .map(JedisClusterCRC16::getSlot)
        .distinct()
        .count();
  }

  private static void assertEndsAnEndlessWait(MutexClient client, String cause) {
    assertThatThrownBy(() -> client.mutex("refused").acquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining(cause);
  }
}
