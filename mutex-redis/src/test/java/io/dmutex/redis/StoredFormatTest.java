package io.dmutex.redis;

import static io.dmutex.redis.Startup.settled;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexOptions;
import io.dmutex.spi.Holder;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Format 1, as released. A change that fails here must keep excluding released clients. */
class StoredFormatTest extends RedisTestBase {
  private static final String WHO = "[0-9a-f]{16} " + ProcessHandle.current().pid() + " \\S+ ";

  @Test
  void writesFormatOne() throws Exception {
    Jedis redis = outsider();
    MutexClient client = client(NO_HEARTBEAT);
    Hold hold =
        client.mutex("a", MutexOptions.defaults().withLabel("nightly run")).acquire(PATIENCE);
    queue(client, "a");

    assertThat(redis.keys(key("*")))
        .containsOnly(
            key("a"),
            key("a\u00ffqueue"),
            key("a\u00ffdeadlines"),
            key("\u00fftoken"),
            key("\u00ffstate"));
    assertThat(redis.zrange(key("\u00ffstate"), 0, -1).stream().map(StoredFormatTest::text))
        .satisfiesExactly(
            marker -> assertThat(marker).startsWith("\u00ff{").contains("\"3600000\":["),
            record -> assertThat(record).isEqualTo(prefix + "a"),
            record -> assertThat(record).isEqualTo(prefix + "a\u00ff" + hold.id()));
    assertThat(redis.get(prefix + "a"))
        .matches(
            "dmutex1 %s %d \\d{13} %snightly run".formatted(hold.id(), hold.fencingToken(), WHO));
    assertThat(redis.pttl(key("a"))).isBetween(1L, 3_600_000L);
    assertThat(redis.pttl(key("a\u00ffqueue"))).isBetween(1L, 3_600_000L);
    assertThat(redis.pttl(key("a\u00ffdeadlines"))).isBetween(1L, 3_600_000L);

    byte[] claim = redis.zrange(key("a\u00ffqueue"), 0, -1).get(0);
    assertThat(text(claim)).matches("dmutex1 [0-9a-f-]{36} " + WHO);
    assertThat(redis.zscore(key("a\u00ffqueue"), claim).longValue())
        .isGreaterThan(hold.fencingToken());
    assertThat(redis.zscore(key("a\u00ffdeadlines"), claim).longValue())
        .isGreaterThan(serverMillis(redis));
    assertThat(Long.parseLong(text(redis.get(key("\u00fftoken")))))
        .isGreaterThanOrEqualTo(hold.fencingToken());
  }

  @Test
  void writesTheThreadIntoTheWordOfTheHost() throws Exception {
    MutexClient client = client(NO_HEARTBEAT);
    FutureTask<Hold> task = new FutureTask<>(() -> client.mutex("a").acquire(PATIENCE));
    new Thread(task, "pool 1/é\n").start();

    String id = task.get().id();

    assertThat(outsider().get(prefix + "a"))
        .startsWith("dmutex1 " + id)
        .endsWith(" " + Holder.thisProcess("").host() + ";thread=pool+1%2F%C3%A9%0A ");
  }

  @Test
  void aMarkOfABreakThatIsFoundOnlyAtTheReleaseIsReportedAsOne() throws Exception {
    Hold hold = settled(client(NO_HEARTBEAT)).mutex("a").acquire(PATIENCE);
    Jedis redis = outsider();
    // As a break leaves it, but without the hint, which may be lost.
    redis.psetex(prefix + "a", 60_000, redis.get(prefix + "a").replace(hold.id(), hold.id() + "!"));

    assertThatThrownBy(hold::close).hasMessageContaining("it was broken");
  }

  @Test
  void writesSharedHoldsAndPermitsAsOneSortedSet() throws Exception {
    Jedis redis = outsider();
    MutexClient client = client(NO_HEARTBEAT);
    Hold reader = Form.SHARED.of(client, "a").acquire(PATIENCE);
    Hold permit = Form.PERMIT.of(client, "a").acquire(PATIENCE);
    Form.SHARED.of(client, "a").acquireAsync(PATIENCE);
    await().until(() -> waiters(client, "a") == 1);

    String value = "dmutex1 %s/%s %d \\d{13} %s %d";
    assertThat(redis.zrangeWithScores(prefix + "a", 0, -1))
        .map(member -> member.getElement() + " " + (long) member.getScore())
        .satisfiesExactlyInAnyOrder(
            matching(
                value.formatted(
                    permit.id(), 2, permit.fencingToken(), WHO, -permit.fencingToken())),
            matching("token %s %d".formatted(permit.id(), -permit.fencingToken())),
            matching(
                value.formatted(
                    reader.id(), "shared", reader.fencingToken(), WHO, -reader.fencingToken())),
            matching("token %s %d".formatted(reader.id(), -reader.fencingToken())),
            matching("dmutex1 0"),
            matching("limit %s 2".formatted(permit.id())),
            matching("%s \\d{13}".formatted(reader.id())),
            matching("%s \\d{13}".formatted(permit.id())));
    assertThat(redis.pttl(key("a"))).isBetween(1L, 3_600_000L);
    assertThat(text(redis.zrange(key("a\u00ffqueue"), 0, -1).get(0)))
        .matches("dmutex1 [0-9a-f-]{36}/shared " + WHO);
    assertThat(redis.zrange(key("\u00ffstate"), 1, -1).stream().map(StoredFormatTest::text))
        .containsOnly(
            prefix + "a",
            prefix + "a\u00ff" + reader.id() + "/shared",
            prefix + "a\u00ff" + permit.id() + "/2");
  }

  @Test
  void writesAMinimumHoldIntoTheStringAndItsExpiry() throws Exception {
    Jedis redis = outsider();
    Hold hold = Form.EXCLUSIVE.ofAnHour(client(), "a").acquire(PATIENCE);
    String value = "dmutex1 %s\\+\\d{13}\\+%s %d \\d{13} %s";

    assertThat(redis.get(prefix + "a"))
        .satisfies(matching(value.formatted(hold.id(), "\\d{13}", hold.fencingToken(), WHO)));
    assertThat(redis.pttl(key("a"))).isBetween(3_500_000L, 3_600_000L);
    hold.close();
    assertThat(redis.get(prefix + "a"))
        .satisfies(matching(value.formatted(hold.id(), "0", hold.fencingToken(), WHO)));
    assertThat(redis.pttl(key("a"))).isBetween(3_500_000L, 3_600_000L);
  }

  @Test
  void readsAPermitWithAMinimum() {
    Jedis redis = outsider();
    String value = "dmutex1 id-1/2+9000000000000+0 77 1700000000000 CLIENT 42 host-1 a+b/c";
    redis.zadd(
        prefix + "a",
        Map.of(value, -77.0, "token id-1", -77.0, "dmutex1", 0.0, "limit id-1", 2.0, "id-1", 9e12));
    MutexClient client = client("timeout=30s");

    assertThat(client.admin().inspect("a").orElseThrow())
        .extracting(
            MutexInfo::holdId, MutexInfo::label, MutexInfo::permits, MutexInfo::minHoldUntil)
        .containsExactly(
            "id-1", "a+b/c", OptionalInt.of(2), Optional.of(Instant.ofEpochSecond(9_000_000_000L)));
    assertThat(Form.SHARED.of(client, "a").tryAcquire()).isPresent();
    assertThat(Form.SHARED.of(client, "a").tryAcquire()).isEmpty();
  }

  @Test
  void readsAHolderAndACounterInFormatOne() throws Exception {
    Jedis redis = outsider();
    redis.psetex(prefix + "a", 60_000, "dmutex1 id-1 77 1700000000000 CLIENT 42 host-1 two words");
    redis.set(key("\u00fftoken"), "8000000000000000".getBytes(ISO_8859_1));
    MutexClient client = client();

    MutexInfo info = client.admin().inspect("a").orElseThrow();
    assertThat(info)
        .extracting(
            MutexInfo::holdId,
            MutexInfo::token,
            MutexInfo::since,
            MutexInfo::pid,
            MutexInfo::host,
            MutexInfo::label)
        .containsExactly(
            "id-1", 77L, Instant.ofEpochSecond(1_700_000_000), 42L, "host-1", "two words");
    assertThat(client.mutex("a").tryAcquire()).isEmpty();
    assertThat(client.admin().breakHold("a", "id-1")).isTrue();
    assertThat(redis.get(prefix + "a")).startsWith("dmutex1 id-1! 77 ");
    redis.del(prefix + "a");
    assertThat(client.mutex("a").acquire(PATIENCE).fencingToken()).isEqualTo(8000000000000001L);
  }

  @Test
  void handsOverToAWaiterInFormatOne() throws Exception {
    Jedis redis = outsider();
    Hold hold = client().mutex("a").acquire(PATIENCE);
    byte[] claim = "dmutex1 ID CLIENT 42 host-1 label".getBytes(ISO_8859_1);
    long deadline = serverMillis(redis) + 600_000;
    redis.zadd(key("a\u00ffqueue"), 5, claim);
    redis.zadd(key("a\u00ffdeadlines"), (double) deadline, claim);
    Subscription channel = closing(new Subscription(server, prefix + "grants:CLIENT"));

    hold.close();

    String[] value = redis.get(prefix + "a").split(" ", 5);
    assertThat(value[1]).isEqualTo("ID");
    assertThat(value[4]).isEqualTo("CLIENT 42 host-1 label");
    assertThat(channel.next()).isEqualTo("1 " + value[2] + " 5 ID " + prefix + "a");
    // The waiter's own deadline, not the lease of the client that released.
    assertThat(redis.pttl(key("a"))).isBetween(300_000L, 600_000L);
  }

  @Test
  void aHolderInALaterFormatExcludesThisRelease() {
    server.command("SET", prefix + "a", "dmutex2 anything");
    assertThat(client().mutex("a").tryAcquire()).isEmpty();
  }

  @Test
  void theTwoDriversShareLocksAndHandThemToEachOther() throws Exception {
    MutexClient lettuce = client("client=lettuce", NO_HEARTBEAT);
    MutexClient jedis = client("client=jedis", NO_HEARTBEAT);
    Hold first = lettuce.mutex("打印机").acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(jedis, "打印机");
    CompletableFuture<Hold> third = queue(lettuce, "打印机");

    assertThat(second).isNotDone();
    first.close();
    assertThat(get(second).fencingToken()).isGreaterThan(first.fencingToken());
    assertThat(third).isNotDone();
    get(second).close();
    assertThat(get(third).fencingToken()).isGreaterThan(get(second).fencingToken());
  }

  private byte[] key(String rest) {
    return (prefix + rest).getBytes(ISO_8859_1);
  }

  private static ThrowingConsumer<String> matching(String pattern) {
    return text -> assertThat(text).matches(pattern);
  }

  private static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }

  private static long serverMillis(Jedis redis) {
    return Long.parseLong(redis.time().get(0)) * 1000;
  }
}
