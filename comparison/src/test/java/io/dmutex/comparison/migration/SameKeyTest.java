package io.dmutex.comparison.migration;

import static io.dmutex.comparison.migration.Fleet.assertExcludeEachOther;
import static io.dmutex.comparison.migration.Fleet.using;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.MutexOptions;
import io.dmutex.testkit.server.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.Lock;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.provider.redis.spring.RedisLockProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;

/** The Redis locks that keep a string, and so can share their key with ours. */
@Timeout(120)
class SameKeyTest {
  static final Duration LONG = Duration.ofMinutes(10);
  static final String COMPARE_AND_DELETE =
      "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end";

  @AutoClose static final RedisServer REDIS = RedisServer.startLocal();
  static LettuceConnectionFactory connections;

  @BeforeAll
  static void connect() {
    connections = new LettuceConnectionFactory(REDIS.host(), REDIS.port());
    connections.start();
  }

  @AfterAll
  static void disconnect() {
    connections.destroy();
  }

  static MutexClient ours(String options) {
    return MutexClient.connect(REDIS.uri() + "?timeout=60s&" + options);
  }

  static AutoCloseable handWritten(String key) {
    String secret = UUID.randomUUID().toString();
    return REDIS.command("SET", key, secret, "NX", "PX", "600000").isEmpty()
        ? null
        : () -> REDIS.command("EVAL", COMPARE_AND_DELETE, "1", key, secret);
  }

  static LockProvider shedLock(boolean safeUpdate) {
    return new RedisLockProvider.Builder(connections).safeUpdate(safeUpdate).build();
  }

  static Optional<SimpleLock> job(
      LockProvider provider, String name, Duration most, Duration least) {
    return provider.lock(new LockConfiguration(Instant.now(), name, most, least));
  }

  @Test
  void aHandWrittenLock() throws Exception {
    try (MutexClient client = ours("prefix=lock:")) {
      assertExcludeEachOther(
          () -> handWritten("lock:order:1"), using(client.mutex("order:1").asLock()));
    }
  }

  @Test
  void anotherPrefixExcludesNothing() {
    try (MutexClient client = ours("")) {
      assertThatThrownBy(
              () ->
                  assertExcludeEachOther(
                      () -> handWritten("lock:order:2"), using(client.mutex("order:2").asLock())))
          .hasMessageContaining("two holders");
    }
  }

  @ParameterizedTest
  @EnumSource
  void springsRegistry(RedisLockType type) throws Exception {
    RedisLockRegistry registry = new RedisLockRegistry(connections, "orders", LONG);
    registry.setRedisLockType(type);
    try (MutexClient client = ours("prefix=orders:&wake-spring=true")) {
      assertExcludeEachOther(using(registry.obtain("a")), using(client.mutex("a").asLock()));
    } finally {
      registry.destroy();
    }
  }

  @Test
  void ourReleaseWakesASubscribedWaiterOfSprings() throws Exception {
    RedisLockRegistry registry = new RedisLockRegistry(connections, "woken", LONG);
    registry.setRedisLockType(RedisLockType.PUB_SUB_LOCK);
    try (MutexClient client = ours("prefix=woken:&wake-spring=true")) {
      Hold hold = client.mutex("a").acquire();
      FutureTask<String> woken = new FutureTask<>(() -> registry.executeLocked("a", () -> "ran"));
      Thread waiter = new Thread(woken);
      waiter.start();
      await().atMost(LONG).until(() -> isAsleepOnAChannel(waiter));
      hold.close();
      assertThat(woken.get()).isEqualTo("ran");
    } finally {
      registry.destroy();
    }
  }

  /** Only a message, or the registry's ten-minute expiry, ends this wait. */
  static boolean isAsleepOnAChannel(Thread waiter) {
    StackTraceElement[] stack = waiter.getStackTrace();
    for (int i = 1; i < stack.length; i++) {
      if (stack[i].getMethodName().equals("subscribeLock")) {
        return stack[i - 1].getClassName().equals(CompletableFuture.class.getName());
      }
    }
    return false;
  }

  @Test
  void shedLockWithSafeUpdate() throws Exception {
    LockProvider provider = shedLock(true);
    try (MutexClient client = ours("prefix=job-lock:default:")) {
      assertExcludeEachOther(
          () ->
              job(provider, "report", LONG, Duration.ZERO)
                  .<AutoCloseable>map(held -> held::unlock)
                  .orElse(null),
          using(client.mutex("report").asLock()));
    }
  }

  @Test
  void shedLockAndWeHonourEachOthersMinimumHold() throws Exception {
    LockProvider provider = shedLock(true);
    try (MutexClient client = ours("prefix=job-lock:default:")) {
      job(provider, "theirs", LONG, Duration.ofMinutes(5)).orElseThrow().unlock();
      assertThat(client.mutex("theirs").tryAcquire()).isEmpty();

      Duration least = Duration.ofSeconds(1);
      long start = System.nanoTime();
      client.mutex("ours", MutexOptions.defaults().withMinHold(least)).acquire().close();
      await().atMost(LONG).until(() -> job(provider, "ours", LONG, Duration.ZERO).isPresent());

      assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(least);
    }
  }

  @Test
  void shedLockHonoursOurMinimumHoldAfterOurProcessHasGone() throws Exception {
    try (MutexClient client = ours("prefix=job-lock:default:")) {
      client.mutex("deployed", MutexOptions.defaults().withMinHold(LONG)).acquire().close();
    }

    assertThat(job(shedLock(true), "deployed", LONG, Duration.ZERO)).isEmpty();
    assertThat(Long.valueOf(REDIS.command("PTTL", "job-lock:default:deployed").get(0)))
        .isGreaterThan(LONG.dividedBy(2).toMillis());
  }

  @Test
  void springsRegistryGivesUpAHoldAfterItsExpiryAndSaysSoAtTheUnlock() {
    RedisLockRegistry registry = new RedisLockRegistry(connections, "brief", Duration.ofMillis(50));
    Lock theirs = registry.obtain("a");
    theirs.lock();
    await().atMost(LONG).until(() -> REDIS.command("EXISTS", "brief:a").equals(List.of("0")));

    assertThatThrownBy(theirs::unlock).isInstanceOf(ConcurrentModificationException.class);
    registry.destroy();
  }

  @Test
  void anOverrunningShedLockJobDeletesOurLockUnlessItsUpdatesAreSafe() throws Exception {
    try (MutexClient client = ours("prefix=job-lock:default:")) {
      overrun(client, true).close();
      assertThatThrownBy(overrun(client, false)::close).isInstanceOf(MutexLostException.class);
    }
  }

  static Hold overrun(MutexClient client, boolean safeUpdate) throws InterruptedException {
    SimpleLock late = job(shedLock(safeUpdate), "slow", LONG, Duration.ZERO).orElseThrow();
    REDIS.command("PEXPIRE", "job-lock:default:slow", "1");
    Hold successor = client.mutex("slow").acquire();
    late.unlock();
    return successor;
  }
}
