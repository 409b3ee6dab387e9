package io.dmutex.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.Leadership;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Shared holds, permits and leaders, where sessions, watches and other software come in. */
class SharingTest extends ZooKeeperTestBase {
  private static final String NO_HEARTBEAT = "10m";

  private final String path = root + "/a";

  @ParameterizedTest
  @EnumSource(names = {"SHARED", "PERMIT"})
  void curatorsMutexWaitsForEveryHolderAndIsWaitedFor(Form form) throws Exception {
    InterProcessMutex theirs = new InterProcessMutex(outsider(), path);
    MutexClient client = client();
    MutexClient borrowed = closing(ZooKeeperMutexBuilder.borrow(outsider()).root(root).build());
    Hold first = form.of(client, "a").acquire(PATIENCE);
    form.of(borrowed, "a").tryAcquire().orElseThrow().close();
    assertThat(theirs.acquire(200, MILLISECONDS)).isFalse();
    first.close();
    assertThat(theirs.acquire(PATIENCE.toSeconds(), SECONDS)).isTrue();

    assertThat(form.of(client, "a").tryAcquire()).isEmpty();
    CompletableFuture<Hold> one = queue(client, form, "a");
    CompletableFuture<Hold> other = queue(borrowed, form, "a");
    assertThat(client.admin().holders("a")).singleElement().matches(MutexInfo::isForeign);
    assertThat(List.of(one, other)).noneMatch(CompletableFuture::isDone);
    theirs.release();

    assertThat(List.of(get(one), get(other))).allMatch(Hold::isValid);
  }

  @ParameterizedTest
  @EnumSource(names = {"SHARED", "PERMIT"})
  void aWaiterOfTheFirstReleaseIsNotPassed(Form form) throws Exception {
    MutexClient client = client();
    form.of(client, "a").acquire(PATIENCE);
    String old = createSequential(path + "/_c_" + UUID.randomUUID() + "-lock-", "dmutex/1 7 h ");

    CompletableFuture<Hold> behind = queue(client, form, "a");

    assertThat(client.admin().inspect("a").orElseThrow())
        .extracting(MutexInfo::holders, MutexInfo::waiters)
        .containsExactly(1, 2);
    assertThat(behind).isNotDone();
    outsider().delete().forPath(old);
    assertThat(get(behind).isValid()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void aReleaseWhoseEventWasLostIsFoundOnTheNextConnection(Form form) throws Exception {
    Hold writer = client().mutex("a").acquire(PATIENCE);
    FaultProxy proxy = proxy();
    CompletableFuture<Hold> next = queue(client(proxy, NO_HEARTBEAT), form, "a");

    proxy.cut();
    writer.close();
    proxy.refuse();
    proxy.heal();

    assertThat(get(next).isValid()).isTrue();
  }

  @Test
  void eachReaderLastsByItsOwnSession() throws Exception {
    FaultProxy both = proxy();
    MutexClient observer = client();
    Hold patient = client(both, NO_HEARTBEAT).mutex("a").shared().acquire(PATIENCE);
    Hold brief = client(both, "2s").mutex("a").shared().acquire(PATIENCE);
    CompletableFuture<Hold> writer = queue(observer, "a");

    both.cut();
    await().until(() -> observer.admin().holders("a").size() == 1);

    assertThat(brief.isValid()).isFalse();
    assertThat(patient.isValid()).isTrue();
    assertThat(writer).isNotDone();
    both.heal();
    patient.close();
    assertThat(get(writer).isValid()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aConnectionThatDropsDuringAPermitsCreateLeavesNoOrphan(boolean givesUp) throws Exception {
    Form.PERMIT.of(client(), "a").acquire(PATIENCE);
    FaultProxy proxy = proxy();
    MutexClient client = client(proxy, NO_HEARTBEAT);
    client.mutex("connected").acquire(PATIENCE);
    proxy.delay(Direction.TO_CLIENT, PATIENCE);
    CompletableFuture<Hold> attempt = Form.PERMIT.of(client, "a").acquireAsync(PATIENCE);
    await().until(() -> children(path).size() == 2);

    proxy.refuse();
    if (givesUp) {
      attempt.cancel(false);
    }
    proxy.heal();

    if (!givesUp) {
      assertThat(nodeOf(get(attempt), path)).endsWith("0000000001");
      get(attempt).close();
    }
    await().until(() -> children(path).size() == 1);
  }

  /** A client counts on from its last grant, which must neither miss a holder nor keep one. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void anotherClientsPermitCountsWhereverItStandsAndOnlyWhileItIsHeld(int place) throws Exception {
    Mutex ours = client().semaphore("a", 5);
    Mutex theirs = client().semaphore("a", 3);
    List<Hold> holds = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      holds.add((i == place ? theirs : ours).acquire(PATIENCE));
    }

    assertThat(ours.tryAcquire()).isEmpty();
    holds.get(place).close();

    assertThat(IntStream.range(0, 4).mapToObj(i -> ours.tryAcquire().isPresent()))
        .containsExactly(true, true, true, false);
  }

  @Test
  void aFrozenWaiterHoldsUpNobodyForWhomThereIsAPermit() throws Exception {
    Mutex permit = Form.PERMIT.of(client(), "a");
    List<Hold> holds = List.of(permit.acquire(PATIENCE), permit.acquire(PATIENCE));
    FaultProxy proxy = proxy();
    queue(client(proxy, NO_HEARTBEAT), Form.PERMIT, "a");
    CompletableFuture<Hold> behind = queue(client(), Form.PERMIT, "a");

    proxy.stall();
    holds.forEach(Hold::close);

    assertThat(get(behind).isValid()).isTrue();
    proxy.heal();
  }

  @ParameterizedTest
  @EnumSource(names = {"SHARED", "PERMIT"})
  void aBreakReachesALaterHolderOfOneClientWithoutAHeartbeat(Form form) throws Exception {
    Mutex mutex = form.of(connect(server.uri() + root + "?lease=" + NO_HEARTBEAT), "a");
    Hold first = mutex.acquire(PATIENCE);
    Hold second = mutex.acquire(PATIENCE);
    CompletableFuture<Throwable> told = slowListenerOf(second);

    assertThat(client().admin().breakHold("a", second.id())).isTrue();

    assertThat(get(told)).hasMessageContaining("broken through the admin interface");
    assertThat(first.isValid()).isTrue();
  }

  @Test
  void aWaiterForAPermitCannotBeBroken() throws Exception {
    MutexClient client = client();
    Hold first = Form.PERMIT.of(client, "a").acquire(PATIENCE);
    Form.PERMIT.of(client, "a").acquire(PATIENCE);
    CompletableFuture<Hold> waiter = queue(client, Form.PERMIT, "a");
    String node = children(path).stream().filter(it -> it.endsWith("2")).findAny().orElseThrow();

    assertThat(client.admin().breakHold("a", node.substring(3, 39))).isFalse();

    first.close();
    assertThat(node).contains(get(waiter).id());
  }

  @Test
  void aCandidateNeverLeadsOnWhatItsExpiredSessionLeft() throws Exception {
    FaultProxy proxy = proxy();
    CuratorFramework curator = started(curatorAt(proxy.address()).sessionTimeoutMs(600_000));
    MutexClient client = closing(ZooKeeperMutexBuilder.borrow(curator).root(root).build());
    List<Hold> terms = new CopyOnWriteArrayList<>();
    Leadership leadership =
        closing(
            client
                .mutex("a")
                .lead(
                    hold -> {
                      terms.add(hold);
                      Thread.sleep(Long.MAX_VALUE);
                    }));
    await().until(() -> terms.size() == 1);
    String leftOver = nodeOf(terms.get(0), path);

    giveUpSession(curator, proxy);

    await().until(() -> children(path).size() == 2);
    await().during(Duration.ofMillis(300)).until(() -> !leadership.isLeader());
    outsider().delete().forPath(leftOver);
    await().until(() -> terms.size() == 2);
    assertThat(terms.get(1).fencingToken()).isGreaterThan(terms.get(0).fencingToken());
  }
}
