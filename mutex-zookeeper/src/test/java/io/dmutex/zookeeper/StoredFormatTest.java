package io.dmutex.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexOptions;
import io.dmutex.MutexUnavailableException;
import io.dmutex.spi.Holder;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pins what is stored. Clients of every release share it, so it cannot change. */
class StoredFormatTest extends ZooKeeperTestBase {
  @Test
  void aHoldIsOneEphemeralNodeWhoseCreationIsTheToken() throws Exception {
    MutexOptions options = MutexOptions.defaults().withLabel("nightly export é");
    Hold hold = client().mutex("orders", options).acquire(PATIENCE);

    String node = "_c_" + hold.id() + "-lock-__WRIT__.lock-0000000000";
    assertThat(children(root + "/orders")).containsExactly(node);
    Stat stat = new Stat();
    byte[] data = outsider().getData().storingStatIn(stat).forPath(root + "/orders/" + node);
    Holder self = Holder.thisProcess("");
    assertThat(data)
        .asString(UTF_8)
        .isEqualTo(
            "dmutex/1 " + self.pid() + " " + self.host() + thisThread() + " nightly export é");
    assertThat(stat.getEphemeralOwner()).isNotZero();
    assertThat(stat.getCzxid()).isEqualTo(hold.fencingToken());
    assertThat(outsider().getData().forPath(root + "/orders")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "SHARED, 0, s",
    "PERMIT, 0, 2",
    "EXCLUSIVE, 60, m",
    "SHARED, 60, sm",
    "PERMIT, 60, 2m"
  })
  void aNodesNameStatesItsLimitAndWhetherItHasAMinimum(Form form, int seconds, String stated)
      throws Exception {
    MutexOptions options = MutexOptions.defaults().withMinHold(Duration.ofSeconds(seconds));
    Hold hold = form.of(client(), "a", options).acquire(PATIENCE);

    assertThat(children(root + "/a"))
        .containsExactly("_c_" + hold.id() + "-lock-" + stated + "__WRIT__.lock-0000000000");
  }

  @Test
  void aMinimumHoldIsAPersistentRecordBesideTheLock() throws Exception {
    MutexOptions options =
        MutexOptions.defaults().withMinHold(Duration.ofMinutes(1)).withLabel("a é");
    Hold hold = client().mutex("a/b", options).acquire(PATIENCE);
    hold.close();

    Stat stat = new Stat();
    String path = root + "/dmutex%min-a%2Fb/_c_" + hold.id() + "-lock-m__WRIT__.lock-0000000000";
    Holder self = Holder.thisProcess("");
    assertThat(outsider().getData().storingStatIn(stat).forPath(path))
        .asString(UTF_8)
        .isEqualTo(
            "dmutex/1 60000 %s %s %s a é",
            hold.fencingToken(), self.pid(), self.host() + thisThread());
    assertThat(stat.getEphemeralOwner()).isZero();
    assertThat(children(root + "/a%2Fb")).isEmpty();
  }

  @Test
  void aMinimumHoldInTheDocumentedFormatIsRead() throws Exception {
    String id = UUID.randomUUID().toString();
    String path = root + "/dmutex%min-a/_c_" + id + "-lock-3m__WRIT__.lock-0000000007";
    outsider()
        .create()
        .creatingParentsIfNeeded()
        .forPath(path, "dmutex/1 600000 42 4711 web-3 two words".getBytes(UTF_8));
    Instant since = Instant.ofEpochMilli(outsider().checkExists().forPath(path).getCtime());

    MutexInfo shown = client().admin().inspect("a").orElseThrow();

    assertThat(shown)
        .extracting(
            MutexInfo::holdId,
            MutexInfo::token,
            MutexInfo::pid,
            MutexInfo::host,
            MutexInfo::label,
            MutexInfo::since)
        .containsExactly(id, 42L, 4711L, "web-3", "two words", since);
    assertThat(shown.permits()).hasValue(3);
    assertThat(shown.minHoldUntil()).contains(since.plusSeconds(600));
    assertThat(client().mutex("a").tryAcquire()).isEmpty();
  }

  @Test
  void aNodeInTheDocumentedFormatIsRead() throws Exception {
    String id = "0b9c6a3e-3f0c-4d57-9a55-6f1f4a1c2d7e";
    createSequential(root + "/a%2Fb/_c_" + id + "-lock-", "dmutex/1 4711 web-3 two words");

    assertThat(client().admin().list("a/", 10))
        .singleElement()
        .extracting(
            MutexInfo::name, MutexInfo::holdId, MutexInfo::pid, MutexInfo::host, MutexInfo::label)
        .containsExactly("a/b", id, 4711L, "web-3", "two words");
  }

  @Test
  void theMarkerIsOneLineAndANodeForItsRevision() throws Exception {
    client().mutex("a").acquire(PATIENCE);
    connect(server.uri() + root + "?lease=20s&token-floor=700").mutex("b").acquire(PATIENCE);

    String line = new String(outsider().getData().forPath(root + "/dmutex%marker"), UTF_8);
    assertThat(line).matches("dmutex/1 [0-9a-f-]{36} [0-9a-f-]{36} first 0 20000 0@0 700@now");
    assertThat(children(root))
        .containsExactlyInAnyOrder(
            "a", "b", "dmutex%marker", "dmutex%marker-" + line.split(" ", -1)[2]);
  }

  @Test
  void aMarkerInTheDocumentedFormatIsReadAndItsRevisionNodePutBack() throws Exception {
    String ids = UUID.randomUUID() + " " + UUID.randomUUID();
    storeMarker("dmutex/1 " + ids + " lost 1700000000000 4000 0@0 5000000000@1");

    assertThat(client().mutex("a").acquire(PATIENCE).fencingToken()).isGreaterThan(5_000_000_000L);
    assertThat(outsider().getData().forPath(root + "/dmutex%marker"))
        .asString(UTF_8)
        .endsWith(" lost 1700000000000 10000 0@0 5000000000@1");
  }

  @Test
  void aMarkerInAnotherFormatIsRefused() throws Exception {
    storeMarker("dmutex/2 whatever");

    assertThatThrownBy(() -> client().mutex("a").acquire(PATIENCE))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("dmutex%marker is not in the format dmutex/1");
  }

  @Test
  void aLockMayHaveTheMarkersName() throws Exception {
    MutexClient client = client();
    assertHandsOver(client, client(), "dmutex%marker");
    client.mutex("dmutex%marker").acquire(PATIENCE);

    assertThat(lockNodes()).containsExactly("dmutex%25marker");
    assertThat(client.admin().list("", 10)).map(MutexInfo::name).containsExactly("dmutex%marker");
  }

  @Test
  void aRevokedNodeSaysSoInFrontOfItsData() throws Exception {
    String id = UUID.randomUUID().toString();
    String node = createSequential(root + "/a/_c_" + id + "-lock-__WRIT__.lock-", "dmutex/1 7 h x");

    assertThat(client().admin().breakHold("a", id)).isTrue();

    assertThat(outsider().getData().forPath(node))
        .asString(UTF_8)
        .isEqualTo("revoked dmutex/1 7 h x");
  }

  @Test
  void namesAreEscapedOnlyWhereZooKeeperNeedsIt() throws Exception {
    Map<String, String> nodeByName =
        Map.of(
            "a", "a",
            "a/", "a%2F",
            "a/0", "a%2F0",
            "a%2F", "a%252F",
            ".", "%2E",
            "..", "%2E%2E",
            "{x}: y+z...", "{x}: y+z...",
            "打印机", "打印机",
            "\uD83D\uDD12", "%F0%9F%94%92",
            "\0\n", "%00%0A");
    MutexClient client = client();

    for (String name : nodeByName.keySet()) {
      assertThat(client.mutex(name).tryAcquire()).as(name).isPresent();
    }

    assertThat(lockNodes()).containsExactlyInAnyOrderElementsOf(nodeByName.values());
    assertThat(client.admin().list("", 100))
        .map(MutexInfo::name)
        .containsExactlyInAnyOrderElementsOf(nodeByName.keySet());
  }

  @Test
  void theRootIsDmutexUnlessTheUriNamesOne() throws Exception {
    String name = root.substring(1);
    connect(server.uri()).mutex(name).acquire(PATIENCE);
    connect(server.uri() + root + "/deep/er/").mutex("a").acquire(PATIENCE);

    assertThat(children("/dmutex/" + name)).hasSize(1);
    assertThat(children(root + "/deep/er/a")).hasSize(1);
  }

  @Test
  void aHoldThatWaitedShowsWhenItBeganNotWhenItQueued() throws Exception {
    MutexClient client = client();
    Hold first = client.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(client(), "a");
    Thread.sleep(50);
    Instant released = Instant.ofEpochMilli(System.currentTimeMillis());

    first.close();
    get(second);

    await().until(() -> !client.admin().inspect("a").orElseThrow().since().isBefore(released));
  }

  @Test
  void otherPeoplesNodesAreNeverChanged() throws Exception {
    List<String> theirs =
        List.of(root, root + "/settings", root + "/a", root + "/b", root + "/b/notes");
    for (String path : theirs) {
      outsider().create().forPath(path, path.endsWith("/a") ? new byte[0] : path.getBytes(UTF_8));
    }

    try (MutexClient client = MutexClient.connect(server.uri() + root)) {
      for (String name : List.of("settings", "a", "b")) {
        client.mutex(name).acquire(PATIENCE).close();
        assertThat(client.admin().breakHold(name, "notes")).isFalse();
      }
      assertThat(client.admin().list("", 10)).isEmpty();
    }

    for (String path : theirs) {
      assertThat(outsider().checkExists().forPath(path))
          .as(path)
          .extracting(Stat::getVersion)
          .isEqualTo(0);
    }
  }

  @Test
  void someonesEphemeralNodeOnALocksPathIsNamedAsTheCause() throws Exception {
    outsider()
        .create()
        .creatingParentsIfNeeded()
        .withMode(CreateMode.EPHEMERAL)
        .forPath(root + "/a");

    assertThatThrownBy(() -> client().mutex("a").acquire(PATIENCE))
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("other software has an ephemeral node");
  }

  private void storeMarker(String line) throws Exception {
    outsider()
        .create()
        .creatingParentsIfNeeded()
        .forPath(root + "/dmutex%marker", line.getBytes(UTF_8));
  }

  private static String thisThread() {
    return ";thread=" + URLEncoder.encode(Thread.currentThread().getName(), UTF_8);
  }
}
