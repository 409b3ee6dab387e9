package io.dmutex.spring;

import static io.dmutex.spring.Application.failureOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.testkit.server.RedisCluster;
import io.dmutex.testkit.server.RedisSentinel;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.tls.Certificates;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.SslOptions;
import io.lettuce.core.StaticCredentialsProvider;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.MappingSocketAddressResolver;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.HotSwappableTargetSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.SmartLifecycle;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;

/**
 * The locks are in exactly the Redis that the application's factory reaches, or the start fails.
 */
class RedisFactoryTest extends ClientTestBase {
  private static final byte[] KEY = "dmutex:a".getBytes(UTF_8);

  @Test
  void proxiesOfFactoriesForSentinels() {
    RedisSentinel redis = closing(RedisSentinel.start(1, RedisServer.builder()));
    String sentinel = redis.sentinels().get(0).address();
    RedisSentinelConfiguration servers =
        new RedisSentinelConfiguration(RedisSentinel.MASTER, Set.of(sentinel));
    servers.setDatabase(2);

    assertProxiesReach(
        "Redis Sentinel at " + sentinel,
        List.of(
            () -> new LettuceConnectionFactory(servers),
            () -> new JedisConnectionFactory(servers, jedis().build())));
  }

  @Test
  void proxiesOfFactoriesForACluster() {
    RedisCluster redis = closing(RedisCluster.start(0, RedisServer.builder()));
    String seed = redis.primaries().get(0).address();
    RedisClusterConfiguration servers = new RedisClusterConfiguration(Set.of(seed));

    assertProxiesReach(
        "Redis Cluster at " + seed,
        List.of(
            () -> new LettuceConnectionFactory(servers),
            () -> new JedisConnectionFactory(servers, jedis().build())));
  }

  @ParameterizedTest(name = "pooled: {0}")
  @ValueSource(booleans = {false, true})
  void aJedisCustomizersTlsPasswordAndDatabase(boolean pooled) {
    Certificates certificates = closing(Certificates.create());
    RedisServer redis =
        closing(RedisServer.builder().local().tls(certificates).password("secret").start());
    JedisClientConfiguration.JedisClientConfigurationBuilder client =
        jedis()
            .customize(
                config ->
                    config
                        .ssl(true)
                        .sslSocketFactory(certificates.clientContext().getSocketFactory())
                        .password("secret")
                        .database(4));
    if (pooled) {
      client.usePooling();
    }

    assertLocksWhereItWrites(new JedisConnectionFactory(standalone(redis), client.build()));
  }

  @Test
  void lettucesAddressResolver() {
    RedisServer named = closing(RedisServer.startLocal());
    named.command("FLUSHALL"); // The testkit marks a new server with a key.
    RedisServer reached = closing(RedisServer.startLocal());
    ClientResources resources =
        ClientResources.builder()
            .socketAddressResolver(
                MappingSocketAddressResolver.create(
                    (HostAndPort any) -> HostAndPort.parse(reached.address())))
            .build();
    closing(resources::shutdown);

    assertLocksWhereItWrites(
        new LettuceConnectionFactory(
            standalone(named),
            LettuceClientConfiguration.builder().clientResources(resources).build()));

    assertThat(named.command("KEYS", "*")).isEmpty();
  }

  @Test
  void aFactoryWithTlsAndACredentialsProviderLeavesADeposedPrimary() {
    Certificates certificates = closing(Certificates.create());
    RedisSentinel redis =
        closing(RedisSentinel.start(1, RedisServer.builder().tls(certificates).password("secret")));
    RedisSentinelConfiguration servers =
        new RedisSentinelConfiguration(
            RedisSentinel.MASTER,
            Set.copyOf(redis.sentinels().stream().map(RedisServer::address).toList()));
    SslOptions trust =
        SslOptions.builder()
            .sslContext(it -> it.trustManager(certificates.caFile().toFile()))
            .build();
    LettuceClientConfiguration client =
        LettuceClientConfiguration.builder()
            .clientOptions(ClientOptions.builder().sslOptions(trust).build())
            .redisCredentialsProviderFactory(new FixedCredentials())
            .useSsl()
            .build();

    runner(new LettuceConnectionFactory(servers, client))
        .withPropertyValues("dmutex.lease=20s")
        .run(
            context -> {
              Hold hold =
                  context.getBean(MutexClient.class).mutex("a").acquire(Application.PATIENCE);
              redis.awaitReplicated();
              // As behind a partition, the sentinels cannot make it a replica.
              redis.primary().command("ACL", "SETUSER", "default", "-slaveof", "-replicaof");
              RedisServer promoted = redis.switchOver();

              AtomicLong lastLeft = new AtomicLong(Long.MAX_VALUE);
              await()
                  .until(
                      () -> {
                        long left = Long.parseLong(promoted.command("PTTL", "dmutex:a").get(0));
                        assertThat(left).as("the key's time left on the new primary").isPositive();
                        return left > lastLeft.getAndSet(left);
                      });
              assertThat(hold.isValid()).isTrue();
              hold.close();
            });
  }

  /** Spring's test framework stops a cached context, and starts it again for the next test. */
  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void aFactoryThatStartsLateAndIsRestarted(String driver) {
    RedisServer redis = closing(RedisServer.startLocal());
    RedisConnectionFactory factory;
    if (driver.equals("lettuce")) {
      LettuceConnectionFactory lettuce = new LettuceConnectionFactory(standalone(redis));
      lettuce.setEarlyStartup(false);
      factory = lettuce;
    } else {
      JedisConnectionFactory jedis = new JedisConnectionFactory(standalone(redis));
      jedis.setEarlyStartup(false);
      factory = jedis;
    }

    runner(factory)
        .run(
            context -> {
              MutexClient locks = context.getBean(MutexClient.class);
              assertSeesLock(factory, locks);
              context.stop();
              assertThat(((SmartLifecycle) factory).isRunning()).isFalse();
              // The lock client must also be able to connect anew.
              redis.command("CLIENT", "KILL", "TYPE", "normal");
              context.start();
              assertSeesLock(factory, locks);
            });
  }

  @Test
  void aFactoryThatMayLeadElsewhereFailsTheStart() {
    RedisStandaloneConfiguration server = standalone(closing(RedisServer.startLocal()));

    ProxyFactory swappable = new ProxyFactory();
    swappable.setTargetSource(new HotSwappableTargetSource(new LettuceConnectionFactory(server)));
    swappable.addInterface(RedisConnectionFactory.class);
    assertRefused((RedisConnectionFactory) swappable.getProxy(), "proxy whose target");

    ProxyFactory opaque = new ProxyFactory(new LettuceConnectionFactory(server));
    opaque.setProxyTargetClass(true);
    opaque.setOpaque(true);
    assertRefused((RedisConnectionFactory) opaque.getProxy(), "proxy whose target");

    assertRefused(
        new LettuceConnectionFactory(server) {
          @Override
          public RedisConnection getConnection() {
            throw new UnsupportedOperationException("It would pick a server for each tenant");
          }
        },
        "overrides getConnection()");
  }

  private static void assertRefused(RedisConnectionFactory factory, String why) {
    assertThat(failureOf(runner(factory))).contains("'factory'", why, "Set dmutex.uri");
  }

  private static void assertProxiesReach(
      String servers, List<Supplier<RedisConnectionFactory>> factories) {
    for (Supplier<RedisConnectionFactory> factory : factories) {
      for (boolean subclassed : new boolean[] {true, false}) {
        RedisConnectionFactory proxy = proxyOf(proxyOf(factory.get(), true), subclassed);
        runner(proxy)
            .run(
                context -> {
                  MutexClient locks = context.getBean(MutexClient.class);
                  assertThat(locks.toString()).contains(servers);
                  assertSeesLock(proxy, locks);
                });
      }
    }
  }

  private static RedisConnectionFactory proxyOf(RedisConnectionFactory target, boolean subclassed) {
    ProxyFactory proxy = new ProxyFactory(target);
    proxy.setProxyTargetClass(subclassed);
    return (RedisConnectionFactory) proxy.getProxy();
  }

  private static void assertLocksWhereItWrites(RedisConnectionFactory factory) {
    runner(factory).run(context -> assertSeesLock(factory, context.getBean(MutexClient.class)));
  }

  private static void assertSeesLock(RedisConnectionFactory factory, MutexClient locks)
      throws InterruptedException {
    try (Hold hold = locks.mutex("a").acquire(Application.PATIENCE);
        RedisConnection connection = factory.getConnection()) {
      assertThat(connection.stringCommands().get(KEY))
          .asString()
          .contains(" " + hold.fencingToken() + " ");
    }
  }

  private static ApplicationContextRunner runner(RedisConnectionFactory factory) {
    return Application.runner().withBean("factory", RedisConnectionFactory.class, () -> factory);
  }

  private static JedisClientConfiguration.JedisClientConfigurationBuilder jedis() {
    return JedisClientConfiguration.builder()
        .connectTimeout(Application.PATIENCE)
        .readTimeout(Application.PATIENCE);
  }

  private static RedisStandaloneConfiguration standalone(RedisServer server) {
    return new RedisStandaloneConfiguration(server.host(), server.port());
  }

  private static final class FixedCredentials implements RedisCredentialsProviderFactory {
    @Override
    public RedisCredentialsProvider createCredentialsProvider(RedisConfiguration servers) {
      return new StaticCredentialsProvider("default", "secret".toCharArray());
    }

    @Override
    public RedisCredentialsProvider createSentinelCredentialsProvider(
        RedisSentinelConfiguration sentinels) {
      return createCredentialsProvider(sentinels);
    }
  }
}
