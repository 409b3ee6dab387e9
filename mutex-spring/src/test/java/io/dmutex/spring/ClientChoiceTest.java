package io.dmutex.spring;

import static io.dmutex.spring.Application.PATIENCE;
import static io.dmutex.spring.Application.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.postgres.PostgresMutexBuilder;
import io.dmutex.redis.RedisMutexBuilder;
import io.dmutex.spring.internal.client.Property;
import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.server.RedisCluster;
import io.dmutex.testkit.server.RedisSentinel;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import io.dmutex.testkit.tls.Certificates;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import javax.sql.DataSource;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.IsolationLevelDataSourceRouter;

class ClientChoiceTest {
  static final int UNUSED_PORT = Ports.free();
  static final String NOBODY = Ports.LOOPBACK + ":" + UNUSED_PORT;
  static final String SILENT_POSTGRES = "jdbc:postgresql://" + NOBODY + "/shop";

  final ApplicationContextRunner runner = Application.runner();
  final ApplicationContextRunner withRedis =
      runner
          .withConfiguration(
              AutoConfigurations.of(RedisAutoConfiguration.class, SslAutoConfiguration.class))
          .withPropertyValues(
              "spring.data.redis.host=" + Ports.LOOPBACK, "spring.data.redis.port=" + UNUSED_PORT);

  static ApplicationContextRunner withCurator(ApplicationContextRunner runner, String address) {
    return runner.withBean(
        "curator",
        CuratorFramework.class,
        () -> CuratorFrameworkFactory.newClient(address, new RetryOneTime(10)));
  }

  /** Checks that the application's lock is the one that a client with this URI would take. */
  static void assertLocksAt(String uri, ApplicationContextRunner runner) {
    runner.run(
        context -> {
          context.getBeanProvider(CuratorFramework.class).ifAvailable(CuratorFramework::start);
          try (MutexClient other = MutexClient.connect(uri);
              Hold hold = context.getBean(MutexClient.class).mutex("a").acquire(PATIENCE)) {
            assertThat(other.mutex("a").tryAcquire()).isEmpty();
            assertThat(other.admin().inspect("a").get().token()).isEqualTo(hold.fencingToken());
          }
        });
  }

  @Test
  void theUriWinsOverTheApplicationsRedis() {
    assertLocksAt(
        "memory://choice",
        withRedis.withPropertyValues("dmutex.uri=memory://choice", "dmutex.redis.prefix=x"));
  }

  @Test
  void propertiesCompleteAUriThatAPlatformHandsOut() {
    try (RedisServer redis = RedisServer.startLocal()) {
      runner
          .withPropertyValues(
              "dmutex.uri=valkey://" + redis.address(),
              "dmutex.redis.prefix=a b&c+%#:",
              "dmutex.lease=1h",
              "dmutex.timeout=60s")
          .run(
              context -> {
                context.getBean(MutexClient.class).mutex("x").acquire(PATIENCE);
                assertThat(Long.valueOf(redis.command("PTTL", "a b&c+%#:x").get(0)))
                    .isGreaterThan(Duration.ofMinutes(30).toMillis());
              });
    }
  }

  @Test
  void aRootCompletesAZooKeeperUri() {
    try (ZooKeeperServer server = ZooKeeperServer.startLocal()) {
      assertLocksAt(
          "zookeeper://" + server.address() + "/shop/locks?timeout=60s&restart-wait=0s",
          runner.withPropertyValues(
              "dmutex.uri=zk://" + server.address() + "/",
              "dmutex.zookeeper.root=/shop/locks/",
              "dmutex.restart-wait=0s",
              "dmutex.timeout=60s"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void followsTheApplicationsRedisSettings(String client) {
    String password = "p@ss/w+rd?&%: x";
    try (RedisServer redis = RedisServer.builder().local().password(password).start()) {
      assertLocksAt(
          redis.uri() + "/3?prefix=locks:&token-floor=7&timeout=60s",
          withRedis.withPropertyValues(
              "spring.data.redis.client-type=" + client,
              "spring.data.redis.host=" + redis.host(),
              "spring.data.redis.port=" + redis.port(),
              "spring.data.redis.password=" + password,
              "spring.data.redis.database=3",
              "dmutex.redis.prefix=locks:",
              "dmutex.redis.wakeSpring=yes",
              "dmutex.lease=20s",
              "dmutex.token-floor=7"));
    }
  }

  @Test
  void followsSentinels() {
    try (RedisSentinel redis = RedisSentinel.start(1, RedisServer.builder())) {
      assertLocksAt(
          redis.uri() + "&timeout=60s",
          withRedis.withPropertyValues(
              "spring.data.redis.sentinel.master=" + RedisSentinel.MASTER,
              "spring.data.redis.sentinel.nodes=" + redis.sentinels().get(0).address()));
    }
  }

  @Test
  void followsACluster() {
    try (RedisCluster redis = RedisCluster.start(0, RedisServer.builder())) {
      assertLocksAt(
          redis.uri() + "?timeout=60s",
          withRedis.withPropertyValues(
              "spring.data.redis.cluster.nodes=" + redis.primaries().get(0).address()));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void followsAnSslBundle(String client) {
    try (Certificates certificates = Certificates.create();
        RedisServer redis = RedisServer.builder().local().tls(certificates).start()) {
      assertLocksAt(
          redis.uri() + "&timeout=60s",
          withRedis.withPropertyValues(
              "spring.ssl.bundle.pem.locks.truststore.certificate=file:" + certificates.caFile(),
              "spring.data.redis.client-type=" + client,
              "spring.data.redis.ssl.bundle=locks",
              "spring.data.redis.host=" + redis.host(),
              "spring.data.redis.port=" + redis.port()));
    }
  }

  @Test
  void followsTheApplicationsCurator() {
    try (ZooKeeperServer zooKeeper = ZooKeeperServer.startLocal()) {
      assertLocksAt(
          zooKeeper.uri() + "/app/locks?timeout=60s",
          withCurator(runner, zooKeeper.address())
              .withPropertyValues("dmutex.zookeeper.root=/app/locks/"));
    }
  }

  @Test
  void theRestartWaitAppliesToTheApplicationsRedis() {
    try (RedisServer redis = RedisServer.startLocal()) {
      redis.command("FLUSHALL");
      assertObeysRestartWait(
          withRedis.withPropertyValues("spring.data.redis.port=" + redis.port()));
    }
  }

  @Test
  void theRestartWaitAppliesToTheApplicationsCurator() {
    try (ZooKeeperServer zooKeeper = ZooKeeperServer.startLocal()) {
      zooKeeper.restartEmpty();
      assertObeysRestartWait(withCurator(runner, zooKeeper.address()));
    }
  }

  /** By default, a local server that is empty grants within a second. */
  static void assertObeysRestartWait(ApplicationContextRunner runner) {
    runner
        .withPropertyValues("dmutex.restart-wait=1h", "dmutex.timeout=60s")
        .run(
            context -> {
              context.getBeanProvider(CuratorFramework.class).ifAvailable(CuratorFramework::start);
              assertThatThrownBy(context.getBean(MutexClient.class).mutex("a")::tryAcquire)
                  .isInstanceOf(MutexUnavailableException.class)
                  .hasMessageContaining("restart-wait");
            });
  }

  @Test
  void backsOffForTheApplicationsOwnClient() {
    assertLocksAt(
        "memory://own",
        runner.withBean(MutexClient.class, () -> MutexClient.connect("memory://own")));
  }

  @Test
  void neverFallsBackToMemory() {
    assertThat(failureOf(runner)).contains("nowhere to keep its locks", "Set dmutex.uri");
  }

  @Test
  void doesNotGuessBetweenTwoStores() {
    assertThat(failureOf(withCurator(withRedis, NOBODY)))
        .contains("'redisConnectionFactory', 'curator'", "Set dmutex.uri");
  }

  @Test
  void staysOnRedisBesideADatabaseAndDoesNotTouchThat() {
    try (RedisServer redis = RedisServer.startLocal()) {
      assertLocksAt(
          redis.uri() + "?timeout=60s",
          withRedis
              .withPropertyValues("spring.data.redis.port=" + redis.port())
              .withBean(DataSource.class, () -> new DriverManagerDataSource(SILENT_POSTGRES)));
    }
  }

  @Test
  void takesTheOnlyPostgresAmongDatabasesEvenWhileItIsDown() {
    runner
        .withBean("embedded", DataSource.class, ClientChoiceTest::h2)
        .withBean("orders", DataSource.class, ClientChoiceTest::silentPool)
        .run(
            context ->
                assertThat(context.getBean(MutexClient.class)).asString().contains("PostgreSQL"));
  }

  @Test
  void doesNotGuessAboutDatabases() {
    ApplicationContextRunner one =
        runner.withBean("orders", DataSource.class, ClientChoiceTest::silentPool);
    assertThat(failureOf(one.withBean("stock", DataSource.class, ClientChoiceTest::silentPool)))
        .contains("'orders', 'stock'", "Set dmutex.uri");
    assertThat(failureOf(one.withClassLoader(new FilteredClassLoader(PostgresMutexBuilder.class))))
        .contains("'orders'", "io.dmutex:mutex-postgres");
    assertThat(failureOf(runner.withBean(DataSource.class, ClientChoiceTest::h2)))
        .contains("no data source leads to PostgreSQL");
    assertThat(
            failureOf(
                runner.withBean(
                    DataSource.class, () -> new DriverManagerDataSource(SILENT_POSTGRES))))
        .contains("does not answer", "Set dmutex.uri");

    IsolationLevelDataSourceRouter router = new IsolationLevelDataSourceRouter();
    router.setTargetDataSources(Map.of());
    router.setDefaultTargetDataSource(silentPool());
    router.afterPropertiesSet();
    assertThat(failureOf(runner.withBean(DataSource.class, () -> new DelegatingDataSource(router))))
        .contains("routes between several", "Set dmutex.uri");
  }

  static DataSource h2() {
    return new DriverManagerDataSource("jdbc:h2:mem:");
  }

  static DataSource silentPool() {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(SILENT_POSTGRES);
    return pool;
  }

  @Test
  void namesAMissingModule() {
    assertThat(
            failureOf(withRedis.withClassLoader(new FilteredClassLoader(RedisMutexBuilder.class))))
        .contains("io.dmutex:mutex-redis");
  }

  @Test
  void doesNotMistakeAStaticPrimaryForLocalhost() {
    assertThat(
            failureOf(
                runner.withBean(
                    LettuceConnectionFactory.class,
                    () ->
                        new LettuceConnectionFactory(
                            new RedisStaticMasterReplicaConfiguration(
                                Ports.LOOPBACK, UNUSED_PORT)))))
        .contains("static list", "Set dmutex.uri");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      dmutex.uri=                                         | Bad property dmutex.uri
      dmutex.uri=redsi://:hunter2@HOST                    | Bad property dmutex.uri: Unknown URI scheme
      dmutex.uri=redis://:hunter2@HOST?lease=10           | Bad property dmutex.uri: lease must be
      dmutex.url=redis://:hunter2@HOST                    | Unknown property dmutex.url
      dmutex.uri=memory://a dmutex.max-wait=20            | Bad property dmutex.max-wait
      dmutex.uri=zk://HOST dmutex.redis.prefix=x          | dmutex.redis.prefix has no effect beside a dmutex.uri with zk://
      dmutex.uri=zk://HOST/a dmutex.zookeeper.root=/b     | dmutex.zookeeper.root: dmutex.uri sets the root too
      dmutex.uri=redis://HOST?lease=5s dmutex.lease=9s    | dmutex.lease: dmutex.uri sets the lease too
      dmutex.uri=redis://:hunter2@HOST dmutex.lease=9     | Bad property dmutex.lease: lease must be
      dmutex.timeout=10                                   | Bad property dmutex.timeout: timeout must be
      dmutex.lease=1ms                                    | Bad property dmutex.lease
      dmutex.restart-wait=25h                             | Bad property dmutex.restart-wait: restart-wait must be
      dmutex.uri=central://HOST dmutex.restart-wait=0s    | dmutex.restart-wait has no effect beside
      dmutex.token-floor=-1                               | Bad property dmutex.token-floor
      dmutex.redis.wake-spring=maybe                      | Bad property dmutex.redis.wake-spring
      dmutex.postgres.schema=locks                        | dmutex.postgres.schema has no effect
      dmutex.zookeeper.root=/a                            | dmutex.zookeeper.root has no effect
      """)
  void aBadPropertyFailsTheStartByName(String properties, String message) {
    assertThat(
            failureOf(withRedis.withPropertyValues(properties.replace("HOST", NOBODY).split(" "))))
        .contains(message)
        .doesNotContain("hunter2");
  }

  @Test
  void everyPropertyHasMetadata() throws Exception {
    String metadata =
        Files.readString(Path.of("src/main/resources/META-INF/spring-configuration-metadata.json"));
    assertThat(metadata)
        .contains(Arrays.stream(Property.values()).map(p -> "\"name\": \"" + p + "\"").toList());
  }
}
