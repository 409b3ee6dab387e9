package io.dmutex.comparison.migration;

import static io.dmutex.comparison.migration.Fleet.assertExcludeEachOther;
import static io.dmutex.comparison.migration.Fleet.assertOnlyReadersShare;
import static io.dmutex.comparison.migration.Fleet.assertShareTwoPermits;
import static io.dmutex.comparison.migration.Fleet.inTurn;
import static io.dmutex.comparison.migration.Fleet.using;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.LockBridge;
import io.dmutex.MutexClient;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.redisson.Redisson;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.core.io.ClassPathResource;
import org.springframework.integration.jdbc.lock.DefaultLockRepository;
import org.springframework.integration.jdbc.lock.JdbcLockRegistry;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** The moves in which the old lock and the new cannot share a key. */
@Timeout(120)
class BridgeTest {
  @AutoClose static final RedisServer REDIS = RedisServer.startLocal();
  static RedissonClient redisson;

  @AutoClose final MutexClient client = MutexClient.connect(REDIS.uri() + "?timeout=60s");

  @BeforeAll
  static void connect() {
    Config config = new Config();
    config
        .useSingleServer()
        .setAddress(REDIS.uri())
        .setConnectionMinimumIdleSize(1)
        .setTimeout(60_000);
    redisson = Redisson.create(config);
  }

  @AfterAll
  static void disconnect() {
    redisson.shutdown();
  }

  @Test
  void eachStepAwayFromRedissonExcludesTheOneBefore() throws Exception {
    Lock lock = LockBridge.of(redisson.getLock("order:42"), client.mutex("order:42"));

    assertExcludeEachOther(using(redisson.getLock("order:42")), using(lock));
    assertExcludeEachOther(using(lock), using(client.mutex("order:42").asLock()));
  }

  @Test
  void theSameGoesForItsFairLock() throws Exception {
    Lock bridge = LockBridge.of(redisson.getFairLock("fair"), client.mutex("fair"));
    assertExcludeEachOther(using(redisson.getFairLock("fair")), using(bridge));
  }

  @Test
  void aReadWriteLockHasABridgeOnEachSide() throws Exception {
    ReadWriteLock theirs = redisson.getReadWriteLock("index");
    Lock read = LockBridge.of(theirs.readLock(), client.mutex("index").shared());
    Lock write = LockBridge.of(theirs.writeLock(), client.mutex("index"));
    ReadWriteLock ours = client.mutex("index").asReadWriteLock();

    assertOnlyReadersShare(
        using(theirs.readLock()), using(theirs.writeLock()), using(read), using(write));
    assertOnlyReadersShare(
        using(read), using(write), using(ours.readLock()), using(ours.writeLock()));
  }

  @Test
  void aWriterThatStepsDownOnTheBridgeKeepsOutBothVersionsWriters() {
    ReadWriteLock theirs = redisson.getReadWriteLock("step");
    Lock read = LockBridge.of(theirs.readLock(), client.mutex("step").shared());
    Lock write = LockBridge.of(theirs.writeLock(), client.mutex("step"));
    List<Lock> writers = List.of(theirs.writeLock(), client.mutex("step").asLock());

    assertThat(List.of(write, read)).allMatch(Lock::tryLock);
    write.unlock();
    assertThat(writers).noneMatch(writer -> CompletableFuture.supplyAsync(writer::tryLock).join());

    read.unlock();
    assertThat(writers).allMatch(Lock::tryLock);
    writers.forEach(Lock::unlock);
  }

  @Test
  void aSemaphoreKeepsItsCountThroughEachStep() throws Exception {
    RSemaphore plain = redisson.getSemaphore("plain");
    plain.trySetPermits(2);
    RPermitExpirableSemaphore expirable = redisson.getPermitExpirableSemaphore("expirable");
    expirable.trySetPermits(2);
    Fleet.Version ofPlain = () -> plain.tryAcquire() ? plain::release : null;
    Fleet.Version ofExpirable =
        () -> {
          String id = expirable.tryAcquire();
          return id == null ? null : () -> expirable.release(id);
        };
    Fleet.Version ours = using(client.semaphore("partner-api", 2));

    for (Fleet.Version theirs : List.of(ofPlain, ofExpirable)) {
      assertShareTwoPermits(theirs, inTurn(theirs, ours));
      assertShareTwoPermits(inTurn(theirs, ours), ours);
      assertThatThrownBy(() -> assertShareTwoPermits(theirs, ours))
          .hasMessageContaining("three holders");
    }
  }

  @Test
  void theGuidesSemaphoreBridgeHoldsOneOfEach() throws Exception {
    RSemaphore theirs = redisson.getSemaphore("partner");
    theirs.trySetPermits(5);
    Runnable partner =
        () -> {
          assertThat(theirs.availablePermits()).isEqualTo(4);
          assertThat(client.admin().holders("partner")).hasSize(1);
        };

    theirs.acquire();
    try (Hold permit = client.semaphore("partner", 5).acquire()) {
      partner.run();
    } finally {
      theirs.release();
    }

    assertThat(theirs.availablePermits()).isEqualTo(5);
  }

  @Test
  void redissonReportsALossAsAnUnlockByAnother() {
    Lock theirs = redisson.getLock("lost");
    theirs.lock();
    REDIS.command("DEL", "lost");

    assertThatThrownBy(theirs::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  @Test
  void skippingTheBridgeGivesTwoHolders() {
    assertThatThrownBy(
            () ->
                assertExcludeEachOther(
                    using(redisson.getLock("a")), using(client.mutex("a").asLock())))
        .hasMessageContaining("two holders");
  }

  @Test
  void sharingRedissonsKeyBreaksRedisson() throws Exception {
    try (MutexClient sameKey = MutexClient.connect(REDIS.uri() + "?prefix=");
        Hold hold = sameKey.mutex("shared").acquire()) {
      assertThatThrownBy(redisson.getLock("shared")::tryLock).hasStackTraceContaining("WRONGTYPE");
    }
  }

  @Test
  void aFloorKeepsTokensRisingAcrossAMoveToAnotherStore() throws Exception {
    try (ZooKeeperServer zooKeeper = ZooKeeperServer.startLocal();
        MutexClient bare = MutexClient.connect(zooKeeper.uri() + "?timeout=60s");
        MutexClient moved =
            MutexClient.connect(zooKeeper.uri() + "?timeout=60s&token-floor=4000000000000000")) {
      assertThat(nextToken(bare)).as("without a floor").isLessThan(nextToken(client));
      Lock old = client.mutex("stock").asLock();
      Lock bridge = LockBridge.of(old, moved.mutex("stock"));
      assertExcludeEachOther(using(old), using(bridge));
      assertExcludeEachOther(using(bridge), using(moved.mutex("stock").asLock()));

      long lastOld = nextToken(client);
      assertThat(nextToken(moved)).isGreaterThan(lastOld).isLessThan(nextToken(bare));
    }
  }

  @Test
  void springsJdbcRegistryIsBridgedInItsOwnDatabase() throws Exception {
    try (PostgresServer postgres = PostgresServer.startLocal();
        MutexClient moved = MutexClient.connect(postgres.uri() + "?timeout=60s")) {
      postgres.sql(
          new ClassPathResource("org/springframework/integration/jdbc/schema-postgresql.sql")
              .getContentAsString(UTF_8));
      Lock bridge =
          LockBridge.of(jdbcRegistry(postgres.dataSource()).obtain("a"), moved.mutex("a"));

      assertExcludeEachOther(using(jdbcRegistry(postgres.dataSource()).obtain("a")), using(bridge));
      assertExcludeEachOther(using(bridge), using(moved.mutex("a").asLock()));
    }
  }

  static JdbcLockRegistry jdbcRegistry(DataSource source) {
    DefaultLockRepository repository = new DefaultLockRepository(source);
    repository.setTransactionManager(new JdbcTransactionManager(source));
    repository.afterPropertiesSet();
    repository.afterSingletonsInstantiated();
    return new JdbcLockRegistry(repository, Duration.ofMinutes(10));
  }

  static long nextToken(MutexClient client) throws InterruptedException {
    try (Hold hold = client.mutex("stock").acquire()) {
      return hold.fencingToken();
    }
  }
}
