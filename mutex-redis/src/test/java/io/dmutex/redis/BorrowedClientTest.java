package io.dmutex.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.testkit.proxy.FaultProxy;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPool;
import redis.clients.jedis.UnifiedJedis;

/** The application's own client serves locks, and is left as it was. */
@SuppressWarnings("deprecation") // Applications still have JedisPool.
class BorrowedClientTest extends RedisTestBase {
  @Test
  void lettuce() throws Exception {
    FaultProxy proxy = closing(server.newProxy());
    RedisClient lettuce = closing(RedisClient.create(server.uri(proxy)));
    ClientOptions options = lettuce.getOptions();

    useThroughFaults(RedisMutexBuilder.borrowLettuce(lettuce), proxy);

    await().until(() -> proxy.openConnections() == 0);
    assertThat(lettuce.getOptions()).isSameAs(options);
    assertThat(lettuce.connect().sync().ping()).isEqualTo("PONG");
  }

  @Test
  void unifiedJedis() throws Exception {
    FaultProxy proxy = closing(server.newProxy());
    UnifiedJedis jedis = closing(BorrowedClients.jedis(proxy.host(), proxy.port()));

    useThroughFaults(RedisMutexBuilder.borrowJedis(jedis), proxy);

    for (int i = 0; i < 10; i++) {
      assertThat(jedis.eval("return 42")).isEqualTo(42L);
    }
  }

  @Test
  void jedisPool() throws Exception {
    FaultProxy proxy = closing(server.newProxy());
    JedisPool pool = closing(new JedisPool(proxy.host(), proxy.port()));

    useThroughFaults(RedisMutexBuilder.borrowJedisPool(pool), proxy);

    await().until(() -> pool.getNumActive() == 0);
    for (int idle = pool.getNumIdle(); idle >= 0; idle--) {
      assertThat(closing(pool.getResource()).eval("return 42")).isEqualTo(42L);
    }
  }

  @Test
  void aPoolOfOneConnectionServesManyContendedNames() throws Exception {
    JedisPool pool = closing(new JedisPool(server.host(), server.port()));
    pool.setMaxTotal(1);
    MutexClient client = closing(RedisMutexBuilder.borrowJedisPool(pool).prefix(prefix).build());
    CompletableFuture<?>[] done = new CompletableFuture<?>[3000];

    for (int i = 0; i < done.length; i++) {
      done[i] =
          client.mutex("lock-" + i / 3).acquireAsync(PATIENCE).thenCompose(Hold::releaseAsync);
    }

    get(CompletableFuture.allOf(done));
    try (Jedis jedis = pool.getResource()) {
      assertThat(jedis.keys(prefix + "lock-*")).isEmpty();
    }
  }

  @Test
  void aPoolCannotWaitForReplicas() throws Exception {
    UnifiedJedis jedis = closing(BorrowedClients.jedis(server.host(), server.port()));
    assertThatIllegalStateException()
        .isThrownBy(() -> RedisMutexBuilder.borrowJedis(jedis).replicas(1))
        .withMessageContaining("needs a redis://");
  }

  private void useThroughFaults(RedisMutexBuilder builder, FaultProxy proxy) throws Exception {
    MutexClient other = client(NO_HEARTBEAT);
    try (MutexClient borrower = builder.prefix(prefix).lease(Duration.ofHours(1)).build()) {
      assertHandsOver(other, borrower, "a");
      awaitSubscribers(2);

      CompletableFuture<Void> dropped = proxy.dropNextReply();
      Hold hold = borrower.mutex("b").acquire(PATIENCE);
      get(dropped);
      proxy.reset();
      hold.close();
      assertThat(other.mutex("b").tryAcquire()).isPresent();

      assertHandsOver(other, borrower, "a");
    }
    awaitSubscribers(1);
  }
}
