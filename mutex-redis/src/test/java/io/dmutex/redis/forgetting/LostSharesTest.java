package io.dmutex.redis.forgetting;

import static io.dmutex.redis.Startup.settled;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.redis.Form;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A server loses the key of shared holds, permits or a minimum hold. */
class LostSharesTest extends ClientTestBase {
  private final RedisServer server = closing(Mishap.settings().start());

  @ParameterizedTest
  @EnumSource
  void holdersThatReachTheServerKeepTheirHoldsAndWhatIsLeftOfTheirMinimum(Mishap mishap)
      throws Exception {
    MutexClient client = client(server.uri());
    client.mutex("warm").acquire(PATIENCE).close();
    server.command("SAVE");
    List<Hold> holds = new ArrayList<>();
    for (Form form : Form.values()) {
      holds.add(form.ofAnHour(client, form.name()).acquire(PATIENCE));
      if (form != Form.EXCLUSIVE) {
        holds.add(form.of(client, form.name()).acquire(PATIENCE));
      }
    }
    List<MutexInfo> before = holders(client);
    Thread.sleep(1500);

    mishap.befall(server);

    await().until(() -> ids(holders(client)).equals(ids(before)));
    holds.forEach(Hold::close);
    List<MutexInfo> kept = before.stream().filter(info -> info.minHoldUntil().isPresent()).toList();
    List<MutexInfo> after = holders(client);
    assertThat(ids(after)).isEqualTo(ids(kept));
    for (int i = 0; i < kept.size(); i++) {
      Instant end = kept.get(i).minHoldUntil().orElseThrow();
      assertThat(after.get(i).token()).isEqualTo(kept.get(i).token());
      assertThat(after.get(i).minHoldUntil().orElseThrow())
          .isBetween(end.minusMillis(5), end.plusMillis(1400));
    }
    // The restart wait goes by the lease, not by the minimum.
    client.mutex("other").acquire(PATIENCE);
  }

  @ParameterizedTest
  @EnumSource
  void aHolderThatIsCutOffStillCountsAfterAnotherHasPutTheKeyBackAndLeft(Mishap mishap)
      throws Exception {
    FaultProxy network = closing(server.newProxy());
    MutexClient far = client(server.uri(network));
    MutexClient near = connect(server.uri(), "lease=3s", "timeout=30s");
    assertHandsOver(far, near, "warm");
    server.command("SAVE");
    Hold farReader = Form.SHARED.of(far, "read").acquire(PATIENCE);
    Hold farPermit = Form.PERMIT.of(far, "count").acquire(PATIENCE);
    Hold nearReader = Form.SHARED.of(near, "read").acquire(PATIENCE);
    Form.PERMIT.of(near, "count").acquire(PATIENCE);

    network.cut();
    mishap.befall(server);
    await().until(() -> server.command("EXISTS", "dmutex:read", "dmutex:count").contains("2"));
    nearReader.close();

    CompletableFuture<Boolean> besideReader =
        near.mutex("read").acquireAsync(PATIENCE).thenApply(writer -> farReader.isValid());
    CompletableFuture<Boolean> thirdOfTwo =
        Form.PERMIT.of(near, "count").acquireAsync(PATIENCE).thenApply(next -> farPermit.isValid());
    assertThat(List.of(get(besideReader), get(thirdOfTwo))).containsOnly(false);
    network.heal();
  }

  @Test
  void aReaderThatLeavesAnEvictedLockDoesNotFreeItForAWriter() throws Exception {
    MutexClient client = settled(connect(server.uri(), "lease=1h", "timeout=30s"));
    Form.SHARED.of(client, "a").acquire(PATIENCE);
    Hold last = Form.SHARED.of(client, "a").acquire(PATIENCE);
    Mishap.EVICTION_OF_KEYS_THAT_EXPIRE.befall(server);

    last.close();

    assertThat(client.mutex("a").tryAcquire()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aHoldThatIsClosedBeforeItHasNoticedAnEvictionKeepsItsMinimum(Form form) throws Exception {
    MutexClient client = settled(connect(server.uri(), "lease=1h", "timeout=30s"));
    Hold hold = form.of(client, "a", Duration.ofDays(1)).acquire(PATIENCE);
    Mishap.EVICTION_OF_KEYS_THAT_EXPIRE.befall(server);

    hold.close();

    assertThat(ids(client.admin().holders("a"))).containsExactly(hold.id());
    assertThat(Long.parseLong(server.command("TTL", "dmutex:a").get(0))).isGreaterThan(80_000);
  }

  @Test
  void aWriterAndReadersEachTakeTheKeyFromTheOtherInAnOldSnapshot() throws Exception {
    MutexClient client = client(server.uri());
    Hold earlierReader = Form.SHARED.of(client, "a").acquire(PATIENCE);
    Hold earlierWriter = client.mutex("b").acquire(PATIENCE);
    server.command("SAVE");
    earlierReader.close();
    earlierWriter.close();
    Hold writer = client.mutex("a").acquire(PATIENCE);
    Hold reader = Form.SHARED.of(client, "b").acquire(PATIENCE);

    Mishap.OLD_SNAPSHOT.befall(server);

    await().until(() -> ids(client.admin().holders("a")).equals(List.of(writer.id())));
    await().until(() -> ids(client.admin().holders("b")).equals(List.of(reader.id())));
    writer.close();
    reader.close();
  }

  @Test
  void aReaderThatComesInARestartWaitEntersBesideARestoredOneWhenItEnds() throws Exception {
    MutexClient client = connect(server.uri(), "lease=1h", "timeout=30s", "restart-wait=2s");
    Hold first = Form.SHARED.of(client, "a").acquire(PATIENCE);
    Mishap.FLUSH.befall(server);
    client.admin().inspect("a");
    await().until(() -> server.command("EXISTS", "dmutex:a").contains("1"));

    assertThat(Form.SHARED.of(client, "a").tryAcquire()).isPresent();

    first.close();
  }

  /** With an hour's lease, only a message can tell the waiter that there is room. */
  @Test
  void aPermitThatIsReleasedInARestartWaitIsHandedOverWhenItEnds() throws Exception {
    MutexClient client = connect(server.uri(), "lease=1h", "timeout=30s", "restart-wait=2s");
    Hold first = Form.PERMIT.of(client, "a").acquire(PATIENCE);
    Form.PERMIT.of(client, "a").acquire(PATIENCE);
    settled(client);
    Mishap.FLUSH.befall(server);
    await().until(() -> client.admin().holders("a").size() == 2);
    CompletableFuture<Hold> waiter = Form.PERMIT.of(client, "a").acquireAsync(PATIENCE);
    await().until(() -> waiters(client, "a") == 1);

    first.close();

    assertThat(get(waiter).isValid()).isTrue();
  }

  private static List<MutexInfo> holders(MutexClient client) {
    List<MutexInfo> all = new ArrayList<>();
    for (Form form : Form.values()) {
      all.addAll(client.admin().holders(form.name()));
    }
    return all;
  }

  private static List<String> ids(List<MutexInfo> holders) {
    return holders.stream().map(MutexInfo::holdId).toList();
  }

  private MutexClient client(String uri) {
    return connect(uri, "lease=5s", "timeout=30s");
  }
}
