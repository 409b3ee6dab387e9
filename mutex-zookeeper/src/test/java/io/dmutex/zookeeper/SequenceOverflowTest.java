package io.dmutex.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.MutexUnavailableException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A lock's node near the end of its 32-bit counter. Only a server in this JVM can be set so. */
class SequenceOverflowTest extends ZooKeeperTestBase {
  private static final String PATH = "/dmutex/a";
  private static final int LAST_USABLE = Integer.MAX_VALUE - 1_000_000;

  private BareServer own;
  private String address;
  private CuratorFramework admin;

  @BeforeEach
  void startServer(@TempDir Path folder) throws Exception {
    own = closing(new BareServer(folder));
    address = BareServer.HOST + ":" + own.port();
    admin = started(curatorAt(address));
  }

  @ParameterizedTest
  @ValueSource(ints = {LAST_USABLE - 2, LAST_USABLE + 1, Integer.MAX_VALUE - 2, Integer.MAX_VALUE})
  void thereIsOneHolderAtATimeAndTokensRise(int counter) throws Exception {
    Hold hold = ownClient().mutex("a").acquire(PATIENCE);
    setCounter(counter);
    List<CompletableFuture<Hold>> waiters = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Mutex mutex = ownClient().mutex("a");
      waiters.add(mutex.acquireAsync(PATIENCE));
      waiters.add(mutex.acquireAsync(PATIENCE));
    }
    assertThat(ownClient().mutex("a").tryAcquire()).isEmpty();

    while (!waiters.isEmpty()) {
      await()
          .during(Duration.ofMillis(50))
          .until(() -> waiters.stream().noneMatch(CompletableFuture::isDone));
      long token = hold.fencingToken();
      hold.close();
      await().until(() -> waiters.stream().anyMatch(CompletableFuture::isDone));
      int granted =
          IntStream.range(0, waiters.size())
              .filter(i -> waiters.get(i).isDone())
              .findAny()
              .orElseThrow();
      hold = get(waiters.remove(granted));
      assertThat(hold.fencingToken()).isGreaterThan(token);
    }

    assertThat(admin.checkExists().forPath(PATH).getCversion()).isBetween(0, 1_000);
  }

  @ParameterizedTest
  @EnumSource(names = {"SHARED", "PERMIT"})
  void holdersDrainAndAMinimumHoldOutlastsTheReset(Form form) throws Exception {
    MutexOptions anHour = MutexOptions.defaults().withMinHold(Duration.ofHours(1));
    Hold kept = form.of(ownClient(), "a", anHour).acquire(PATIENCE);
    setCounter(Integer.MAX_VALUE);
    CompletableFuture<Hold> next = form.of(ownClient(), "a").acquireAsync(PATIENCE);
    await().during(Duration.ofMillis(300)).until(() -> !next.isDone());

    kept.close();

    assertThat(get(next).fencingToken()).isGreaterThan(kept.fencingToken());
    assertThat(admin.checkExists().forPath(PATH).getCversion()).isBetween(0, 1_000);
    get(next).close();
    assertThat(ownClient().mutex("a").tryAcquire()).isEmpty();
  }

  @Test
  void anExhaustedNodeWithSomeonesDataIsLeftAlone() throws Exception {
    admin.create().creatingParentsIfNeeded().forPath(PATH, "theirs".getBytes(UTF_8));
    setCounter(Integer.MAX_VALUE);

    assertThatThrownBy(() -> ownClient().mutex("a").acquire(PATIENCE))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("used up its sequence numbers");
    assertThat(admin.getData().forPath(PATH)).asString(UTF_8).isEqualTo("theirs");
    assertThat(admin.getChildren().forPath(PATH)).isEmpty();
  }

  private MutexClient ownClient() {
    return connect("zookeeper://" + address);
  }

  private void setCounter(int value) throws KeeperException {
    own.internals()
        .getZKDatabase()
        .getDataTree()
        .setCversionPzxid(PATH, value, own.internals().getZxid());
  }
}
