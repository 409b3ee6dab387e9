package io.dmutex.redis;

import static io.dmutex.redis.Startup.settled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisReplication;
import io.dmutex.testkit.server.RedisServer;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.RedisCodec;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.pool2.BasePooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisPool;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.providers.ManagedConnectionProvider;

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
    UnifiedJedis jedis =
        closing(
            BorrowedClients.jedis(
                new HostAndPort(proxy.host(), proxy.port()),
                DefaultJedisClientConfig.builder().build()));

    useThroughFaults(RedisMutexBuilder.borrowJedis(jedis), proxy);

    // The faults have also reset any connection that was idle in its pool.
    await()
        .ignoreException(JedisConnectionException.class)
        .until(() -> jedis.eval("return 42").equals(42L));
  }

  @Test
  void jedisPool() throws Exception {
    FaultProxy proxy = closing(server.newProxy());
    JedisPool pool = closing(new JedisPool(proxy.host(), proxy.port()));

    useThroughFaults(RedisMutexBuilder.borrowJedisPool(pool), proxy);

    await().until(() -> proxy.openConnections() == 0);
    assertThat(pool.getBorrowedCount()).isZero();
    assertThat(closing(pool.getResource()).eval("return 42")).isEqualTo(42L);
  }

  @Test
  void anExhaustedPoolHoldsUpNoLock() throws Exception {
    JedisPool pool = closing(new JedisPool(server.host(), server.port()));
    pool.setMaxTotal(1);
    closing(pool.getResource());
    MutexClient client =
        closing(RedisMutexBuilder.borrowJedisPool(pool).prefix(prefix).timeout(PATIENCE).build());

    assertHandsOver(client(), client, "a");

    assertThat(client.toString()).contains("Redis at " + server.address());
  }

  @Test
  void aPoolsOwnFactorySetsUpOurConnectionsToo() throws Exception {
    JedisPool pool =
        closing(
            new JedisPool(
                new BasePooledObjectFactory<Jedis>() {
                  @Override
                  public Jedis create() {
                    return new Jedis(server.host(), server.port());
                  }

                  @Override
                  public PooledObject<Jedis> wrap(Jedis jedis) {
                    return new DefaultPooledObject<>(jedis);
                  }

                  @Override
                  public void activateObject(PooledObject<Jedis> jedis) {
                    jedis.getObject().select(5);
                  }
                }));

    assertHandsOver(
        connect(server.uri() + "/5?prefix=" + prefix),
        closing(RedisMutexBuilder.borrowJedisPool(pool).prefix(prefix).timeout(PATIENCE).build()),
        "a");
  }

  @Test
  void jedisOnResp3() throws Exception {
    JedisClientConfig resp3 =
        DefaultJedisClientConfig.builder().protocol(RedisProtocol.RESP3).build();
    FaultProxy proxy = closing(server.newProxy());
    UnifiedJedis jedis = closing(BorrowedClients.jedis(HostAndPort.from(proxy.address()), resp3));

    useThroughFaults(RedisMutexBuilder.borrowJedis(jedis), proxy);
  }

  @Test
  void everyKindWaitsForReplicasAndReportsAWrongPassword() throws Exception {
    RedisReplication redis = closing(RedisReplication.start(1));
    RedisServer primary = redis.primary();
    primary.command(
        "ACL",
        "SETUSER",
        BorrowedClients.USER,
        "on",
        ">" + BorrowedClients.PASSWORD,
        "~*",
        "+@all");
    Collection<RedisMutexBuilder> kinds =
        new BorrowedClients(this::closing, null, 0)
            .single(HostAndPort.from(primary.address()))
            .values();

    for (RedisMutexBuilder builder : kinds) {
      try (MutexClient client = builder.replicas(1).build();
          Hold hold = client.mutex("a").acquire(PATIENCE)) {
        assertThat(redis.replicas().get(0).command("GET", "dmutex:a").get(0))
            .contains(" " + hold.fencingToken() + " ");
      }
    }

    primary.command("ACL", "SETUSER", BorrowedClients.USER, "resetpass", ">another");
    for (RedisMutexBuilder builder : kinds) {
      assertThatThrownBy(() -> closing(builder.build()).mutex("a").acquire(PATIENCE))
          .isInstanceOf(MutexUnavailableException.class)
          .hasMessageContaining("authentication failed");
    }
  }

  @Test
  void aClientWhosePrimaryCannotBeToldIsRefused() {
    assertRefused(
        () -> RedisMutexBuilder.borrowLettuce(closing(RedisClient.create())), "without a URI");

    RedisClient rerouting =
        closing(
            new RedisClient(null, RedisURI.create(server.uri())) {
              @Override
              public <K, V> StatefulRedisConnection<K, V> connect(RedisCodec<K, V> codec) {
                return connect(codec, RedisURI.create(server.uri() + "/5"));
              }
            });
    assertRefused(() -> RedisMutexBuilder.borrowLettuce(rerouting), "overrides connect()");

    JedisPool selecting =
        closing(
            new JedisPool(server.host(), server.port()) {
              @Override
              public Jedis getResource() {
                Jedis jedis = super.getResource();
                jedis.select(5);
                return jedis;
              }
            });
    assertRefused(() -> RedisMutexBuilder.borrowJedisPool(selecting), "overrides getResource()");

    // Like Jedis's sharding and multi-database clients, it picks a server by rules of its own.
    ManagedConnectionProvider provider = new ManagedConnectionProvider();
    provider.setConnection(closing(new Connection(server.host(), server.port())));
    UnifiedJedis switching = closing(new UnifiedJedis(provider, 1, PATIENCE) {});
    assertRefused(() -> RedisMutexBuilder.borrowJedis(switching), "switches between databases");
  }

  private static void assertRefused(ThrowingCallable borrowing, String why) {
    assertThatIllegalArgumentException()
        .isThrownBy(borrowing)
        .withMessageContainingAll(why, "a URI instead");
  }

  private void useThroughFaults(RedisMutexBuilder builder, FaultProxy proxy) throws Exception {
    MutexClient other = settled(client(NO_HEARTBEAT));
    try (MutexClient borrower = builder.prefix(prefix).lease(Duration.ofHours(1)).build()) {
      assertHandsOver(other, borrower, "a");
      settled(borrower);

      CompletableFuture<Void> dropped = proxy.dropNextReply();
      Hold hold = borrower.mutex("b").acquire(PATIENCE);
      get(dropped);
      proxy.reset();
      hold.close();
      assertThat(other.mutex("b").tryAcquire()).isPresent();

      assertHandsOver(other, borrower, "a");
    }
    await().until(() -> server.command("PUBSUB", "CHANNELS", prefix + "grants:????*").size() == 1);
  }
}
