package io.dmutex.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Clients of one root whose {@code token-floor}s differ. */
class TokenFloorTest extends ZooKeeperTestBase {
  private static final long FLOOR = 4_000_000_000_000_000L;

  @Test
  void aFloorCanBeIntroducedWhileOthersHoldAndWait() throws Exception {
    MutexClient without = client();
    MutexClient observer = client();
    List<CompletableFuture<Hold>> line = new ArrayList<>();
    line.add(CompletableFuture.completedFuture(without.mutex("a").acquire(PATIENCE)));
    line.add(queue(client(), "a"));
    line.add(queue(withFloor(FLOOR), "a"));
    line.add(queue(without, "a"));
    line.add(queue(withFloor(7), "a"));

    List<Long> tokens = new ArrayList<>();
    for (CompletableFuture<Hold> next : line) {
      try (Hold hold = get(next)) {
        tokens.add(hold.fencingToken());
        assertThat(observer.admin().inspect("a").map(MutexInfo::token))
            .contains(hold.fencingToken());
      }
    }

    assertThat(tokens).isSorted().doesNotHaveDuplicates();
    assertThat(tokens.get(2)).isGreaterThan(FLOOR);
  }

  @Test
  void clientsThatRaiseTheFloorAtOnceEndOnTheHighest() throws Exception {
    List<MutexClient> clients =
        LongStream.rangeClosed(1, 20).mapToObj(i -> withFloor(FLOOR * i)).toList();

    List<CompletableFuture<Hold>> holds = new ArrayList<>();
    for (MutexClient client : clients) {
      holds.add(client.mutex("n" + holds.size()).acquireAsync(PATIENCE));
    }

    for (int i = 0; i < holds.size(); i++) {
      assertThat(get(holds.get(i)).fencingToken()).isGreaterThan(FLOOR * (i + 1));
    }
    assertThat(client().mutex("a").acquire(PATIENCE).fencingToken()).isGreaterThan(FLOOR * 20);
    assertThat(children(root)).filteredOn(name -> name.contains("%")).hasSize(2);
  }

  @Test
  void withOneFloorATokenIsTheZxidPlusThatFloorAsInTheFirstRelease() throws Exception {
    client().mutex("a").acquire(PATIENCE).close();
    Hold hold = withFloor(FLOOR).mutex("a").acquire(PATIENCE);

    long czxid = outsider().checkExists().forPath(nodeOf(hold, root + "/a")).getCzxid();
    assertThat(hold.fencingToken()).isEqualTo(czxid + FLOOR);
  }

  @ParameterizedTest
  @EnumSource(names = {"SHARED", "PERMIT"})
  void everyHolderIsShownWithTheFloorOfItsOwnGrant(Form form) throws Exception {
    MutexOptions anHour = MutexOptions.defaults().withMinHold(Duration.ofHours(1));
    Hold before = form.of(client(), "a", anHour).acquire(PATIENCE);
    before.close();
    Hold after = form.of(withFloor(FLOOR), "a").acquire(PATIENCE);

    assertThat(after.fencingToken()).isGreaterThan(FLOOR);
    assertThat(client().admin().holders("a"))
        .map(MutexInfo::token)
        .containsExactly(before.fencingToken(), after.fencingToken());
  }

  @Test
  void aClientThatOnlyInspectsChangesNothing() throws Exception {
    assertThat(withFloor(FLOOR).admin().list("", 10)).isEmpty();
    assertThat(outsider().checkExists().forPath(root)).isNull();
    client().mutex("a").acquire(PATIENCE);

    assertThat(withFloor(FLOOR).admin().inspect("a").orElseThrow().token()).isLessThan(FLOOR);
    assertThat(client().mutex("b").acquire(PATIENCE).fencingToken()).isLessThan(FLOOR);
  }

  private MutexClient withFloor(long floor) {
    return connect(server.uri() + root + "?timeout=30s&token-floor=" + floor);
  }
}
