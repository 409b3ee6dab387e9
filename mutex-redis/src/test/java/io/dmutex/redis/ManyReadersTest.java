package io.dmutex.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.testkit.server.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** However many readers a lock has, no run of the script does more than a bounded share. */
class ManyReadersTest extends ClientTestBase {
  private static final int MANY = 100_000;
  private static final int MAX_COMMANDS_PER_RUN = 10_000;
  private static final long FAR_FUTURE = 9_000_000_000_000L;

  private final RedisServer server = closing(RedisServer.start());
  private final MutexClient client = client();

  @Test
  void thoseThatHoldAreCountedAndListedInPages() throws Exception {
    Hold first = client.mutex("a").shared().acquire(PATIENCE);
    addHolders(FAR_FUTURE);

    client.mutex("a").shared().acquire(PATIENCE).close();
    assertThat(client.mutex("a").tryAcquire()).isEmpty();
    assertThat(client.admin().inspect("a").map(MutexInfo::holders)).hasValue(MANY + 1);
    assertThat(commands()).isLessThan(200);

    List<MutexInfo> holders = client.admin().holders("a");
    assertThat(holders).hasSize(MANY + 1);
    assertThat(holders.get(MANY).holdId()).isEqualTo(first.id());
    assertThat(commands() / calls("evalsha")).isLessThan(MAX_COMMANDS_PER_RUN);
  }

  @Test
  void theDeadDoNotCountAndAreRemovedAFewAtATime() throws Exception {
    Hold living = client.semaphore("a", 2).acquire(PATIENCE);
    addHolders(1_700_000_000_000L);

    Hold second = client.semaphore("a", 2).tryAcquire().orElseThrow();

    assertThat(commands()).isLessThan(MAX_COMMANDS_PER_RUN);
    assertThat(client.admin().holders("a"))
        .extracting(MutexInfo::holdId)
        .containsExactly(living.id(), second.id());
  }

  @Test
  void aReleaseLetsInOnlySomeOfThoseThatWait() throws Exception {
    Hold writer = client.mutex("a").acquire(PATIENCE);
    repeat(
        """
        local entry = 'dmutex1 ' .. i .. '/shared client 1 host '
        redis.call('ZADD', 'dmutex:a\\255queue', i, entry)
        redis.call('ZADD', 'dmutex:a\\255deadlines', ARGV[2], entry)
        """,
        FAR_FUTURE);

    writer.close();

    assertThat(commands()).isLessThan(MAX_COMMANDS_PER_RUN);
    MutexInfo shown = client.admin().inspect("a").orElseThrow();
    assertThat(shown.holders()).isGreaterThan(100).isEqualTo(MANY - shown.waiters());
  }

  /** With an hour's lease, only a message can have the rest let in. */
  @Test
  void theRestFollowAtOnce() throws Exception {
    Hold writer = client.mutex("a").acquire(PATIENCE);
    List<CompletableFuture<Hold>> readers = new ArrayList<>();
    for (MutexClient each : List.of(client, client())) {
      for (int i = 0; i < 600; i++) {
        readers.add(each.mutex("a").shared().acquireAsync(PATIENCE));
      }
    }
    await().until(() -> waiters(client, "a") == readers.size());

    writer.close();

    get(CompletableFuture.allOf(readers.toArray(CompletableFuture[]::new)));
    assertThat(readers.stream().map(reader -> reader.join().fencingToken()).distinct())
        .hasSameSizeAs(readers);
    assertThat(client.mutex("b").acquire(PATIENCE).fencingToken())
        .isGreaterThan(get(readers.get(readers.size() - 1)).fencingToken());
  }

  private MutexClient client() {
    return connect(server.uri(), "lease=1h", "timeout=60s");
  }

  private void addHolders(long end) {
    repeat(
        """
        local value = 'dmutex1 ' .. i .. '/shared ' .. i .. ' 1 client 1 host '
        redis.call('ZADD', 'dmutex:a', -i, value, -i, 'token ' .. i, ARGV[2], i)
        """,
        end);
  }

  /** In steps, so that the server goes on answering the client. */
  private void repeat(String lua, long time) {
    for (int from = 1; from <= MANY; from += 10_000) {
      String loop = "for i = ARGV[1], ARGV[1] + 9999 do " + lua + " end";
      server.command("EVAL", loop, "0", String.valueOf(from), String.valueOf(time));
    }
    server.command("CONFIG", "RESETSTAT");
  }

  private long commands() {
    return calls("[^:]+");
  }

  private long calls(String command) {
    return Pattern.compile("cmdstat_" + command + ":calls=(\\d+)")
        .matcher(server.command("INFO", "commandstats").get(0))
        .results()
        .mapToLong(found -> Long.parseLong(found.group(1)))
        .sum();
  }
}
