package io.dmutex.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Traffic;
import io.dmutex.testkit.server.Dedicated;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Counts what crosses the network. With a lease this long, no heartbeat falls into a count. */
class TrafficTest extends ZooKeeperTestBase {
  private static final String NO_HEARTBEAT = "10m";

  private static final Duration UNTIL_HEALED = PATIENCE.multipliedBy(2);

  @Test
  void acquireAndReleaseTakeTwoRoundTrips() throws Exception {
    quietClient().mutex("gives the root its marker").acquire(PATIENCE).close();
    GatedClient gated = new GatedClient();

    gated.acquireAndRelease("the client's first");
    gated.acquireAndRelease("fresh");
    await().until(() -> !lockNodes().contains("fresh"));
    Thread.sleep(50); // ParentNodes.UNSWEPT_NANOS, for which the client expects the node to stay.
    gated.acquireAndRelease("fresh");
  }

  @Test
  void aNewNameTakesTwoCreatesOneCountAndOneDelete(@Dedicated ZooKeeperServer own)
      throws Exception {
    MutexClient client = connect(own.uri() + "?lease=" + NO_HEARTBEAT);
    client.mutex("connected").acquire(PATIENCE).close();
    int before = requestsOfTheOnlySession(own);

    client.mutex("fresh").acquire(PATIENCE).close();

    assertThat(requestsOfTheOnlySession(own) - before).isEqualTo(4);
  }

  @ParameterizedTest
  @EnumSource(names = {"SHARED", "PERMIT"})
  void aFreePlaceTakesOneRoundTripAlsoBesideAnotherHolder(Form form) throws Exception {
    form.of(quietClient(), "held").acquire(PATIENCE);
    GatedClient gated = new GatedClient();

    for (String name : List.of("fresh", "held")) {
      gated.inOneRoundTrip(() -> form.of(gated.client, name).acquireAsync(PATIENCE));
    }
  }

  @Test
  void theReadersAtTheHeadEnterWithoutARequest() throws Exception {
    Hold writer = quietClient().mutex("a").acquire(PATIENCE);
    FaultProxy proxy = proxy();
    List<MutexClient> clients = List.of(client(proxy, NO_HEARTBEAT), client(proxy, NO_HEARTBEAT));
    List<CompletableFuture<Hold>> readers = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      readers.add(queue(clients.get(i % 2), Form.SHARED, "a"));
    }
    clients.forEach(ZooKeeperTestBase::awaitAnswers);
    Traffic before = proxy.traffic();

    writer.close();

    for (CompletableFuture<Hold> reader : readers) {
      get(reader);
    }
    assertThat(proxy.traffic().since(before).requests()).isZero();
  }

  @Test
  void aPermitIsHandedOverWithoutARequestAndWakesNobodyFarBack() throws Exception {
    Mutex permit = Form.PERMIT.of(quietClient(), "a");
    permit.acquire(PATIENCE);
    Hold newer = permit.acquire(PATIENCE);
    FaultProxy first = proxy();
    CompletableFuture<Hold> next = queue(client(first, NO_HEARTBEAT), Form.PERMIT, "a");
    queue(quietClient(), Form.PERMIT, "a");
    queue(quietClient(), Form.PERMIT, "a");
    FaultProxy rest = proxy();
    for (int i = 0; i < 4; i++) {
      queue(client(rest, NO_HEARTBEAT), Form.PERMIT, "a");
    }
    Traffic before = settle(rest);
    first.delay(Direction.TO_SERVER, UNTIL_HEALED);

    newer.close();
    get(next);

    first.heal();
    assertThat(settle(rest).since(before).bytesToClient()).isZero();
  }

  @Test
  void theNextInLineTakesOverWithoutARequest() throws Exception {
    Hold first = quietClient().mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(quietClient(), "a");
    CompletableFuture<Hold> third = queue(quietClient(), "a");
    FaultProxy proxy = proxy();
    MutexClient client = client(proxy, NO_HEARTBEAT);
    CompletableFuture<Hold> fourth = queue(client, "a");
    first.close();
    get(second).close();
    Hold last = get(third);
    awaitAnswers(client);
    Traffic before = proxy.traffic();

    last.close();

    assertThat(get(fourth).isValid()).isTrue();
    assertThat(proxy.traffic().since(before).requests()).isZero();
  }

  @Test
  void aReleaseWakesOnlyTheTwoNearestWaiters() throws Exception {
    Hold hold = quietClient().mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> next = queue(quietClient(), "a");
    queue(quietClient(), "a");
    FaultProxy rest = proxy();
    for (int i = 0; i < 6; i++) {
      queue(client(rest, NO_HEARTBEAT), "a");
    }
    Traffic before = settle(rest);

    hold.close();
    get(next);

    assertThat(settle(rest).since(before).bytesToClient()).isZero();
  }

  @Test
  void idleWaitersCostOnlyTheHeartbeat() throws Exception {
    MutexClient holder = client();
    FaultProxy proxy = proxy();
    Duration lease = Duration.ofSeconds(7);
    MutexClient client = client(proxy, lease.toString());
    List<CompletableFuture<Hold>> waiters = new ArrayList<>();
    for (int name = 0; name < 10; name++) {
      holder.mutex("n" + name).acquire(PATIENCE);
      for (int i = 0; i < 5; i++) {
        waiters.add(queue(client, "n" + name));
      }
    }

    long start = System.nanoTime();
    awaitAnswers(client); // No heartbeat from before the start can then fall into the count.
    Traffic before = proxy.traffic();
    Thread.sleep(2_500);
    Traffic idle = proxy.traffic().since(before);
    long beats = (System.nanoTime() - start) / lease.dividedBy(7).toNanos() + 1;

    assertThat(waiters).noneMatch(CompletableFuture::isDone);
    assertThat(idle.requests()).isBetween(1L, beats);
    assertThat(idle.bytesToServer()).isLessThan(beats * 64);
  }

  /** At its first heartbeat, a holder that has waited writes to its node, which wakes watchers. */
  private MutexClient quietClient() {
    return connect(server.uri() + root + "?lease=" + NO_HEARTBEAT);
  }

  /** A proxy cannot count them, since it may read several at once. */
  private static int requestsOfTheOnlySession(ZooKeeperServer server) {
    Matcher session =
        Pattern.compile("recved=(\\d+),sent=\\d+,sid=").matcher(server.command("cons"));
    assertThat(session.find()).isTrue();
    return Integer.parseInt(session.group(1));
  }

  /** Waits until nothing has crossed the proxy for a while. */
  private static Traffic settle(FaultProxy proxy) throws InterruptedException {
    Traffic seen;
    do {
      seen = proxy.traffic();
      Thread.sleep(400);
    } while (!seen.equals(proxy.traffic()));
    return seen;
  }

  /** A client behind two proxies, so that each direction can be held back and let go by itself. */
  private final class GatedClient {
    private final FaultProxy requests = proxy();
    private final FaultProxy replies = closing(FaultProxy.to(requests.host(), requests.port()));
    final MutexClient client = client(replies, NO_HEARTBEAT);

    GatedClient() {
      awaitAnswers(client);
    }

    void acquireAndRelease(String name) throws Exception {
      Hold hold = inOneRoundTrip(() -> client.mutex(name).acquireAsync(PATIENCE));
      inOneRoundTrip(hold::releaseAsync);
    }

    /** Fails unless the call needs a reply, and needs no request that follows one. */
    <T> T inOneRoundTrip(Supplier<CompletableFuture<T>> call) throws Exception {
      replies.delay(Direction.TO_CLIENT, UNTIL_HEALED);
      CompletableFuture<T> result = call.get();
      // Requests keep their order, so this one's node shows that the server has all of the call's.
      String later = UUID.randomUUID().toString();
      CompletableFuture<Hold> laterHold = client.mutex(later).acquireAsync(PATIENCE);
      await().until(() -> !children(root + "/" + later).isEmpty());
      assertThat(result).isNotDone();

      requests.delay(Direction.TO_SERVER, UNTIL_HEALED);
      replies.heal();
      T value = get(result);

      requests.heal();
      get(laterHold);
      return value;
    }
  }
}
