package io.dmutex.redis;

import static io.dmutex.redis.Startup.settled;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Traffic;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Counts what crosses the network. */
class TrafficTest extends RedisTestBase {
  private static final Duration LEASE = Duration.ofSeconds(6);
  private static final Duration HEARTBEAT = LEASE.dividedBy(4);

  private FaultProxy proxy;

  @OnBothDrivers
  void acquireAndReleaseTakeTwoRoundTripsAlsoOnANewName(String driver) throws Exception {
    MutexClient client = counted(driver, NO_HEARTBEAT);

    for (String name : List.of("old", "old", "new", "newer")) {
      Traffic before = proxy.traffic();
      client.mutex(name).acquire(PATIENCE).close();
      assertThat(proxy.traffic().since(before).roundTrips()).as(name).isEqualTo(2);
    }
  }

  @OnBothDrivers
  void soDoASharedHoldAPermitAndAMinimumHold(String driver) throws Exception {
    MutexClient client = counted(driver, NO_HEARTBEAT);

    for (Form form : Form.values()) {
      Traffic before = proxy.traffic();
      form.ofAnHour(client, form.name()).acquire(PATIENCE).close();
      assertThat(proxy.traffic().since(before).roundTrips()).as(form.name()).isEqualTo(2);
    }
    for (Form form : List.of(Form.SHARED, Form.PERMIT)) {
      Traffic before = proxy.traffic();
      form.of(client, form.name()).acquire(PATIENCE).close();
      assertThat(proxy.traffic().since(before).roundTrips()).as("a second").isEqualTo(2);
    }
  }

  @OnBothDrivers
  void aHandOverNeedsNoRequestFromTheWaiter(String driver) throws Exception {
    MutexClient waiter = counted(driver, NO_HEARTBEAT);
    MutexClient holder = client(NO_HEARTBEAT);
    Hold first = holder.mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> second = queue(waiter, "a");

    Traffic before = proxy.traffic();
    first.close();

    assertThat(get(second).fencingToken()).isGreaterThan(first.fencingToken());
    assertThat(proxy.traffic().since(before).bytesToServer()).isZero();
  }

  @OnBothDrivers
  void idleWaitersAndHoldsCostOnlyTheirClientsHeartbeat(String driver) throws Exception {
    MutexClient client = counted(driver, "lease=" + LEASE);
    MutexClient other = client(NO_HEARTBEAT);
    for (int i = 0; i < 10; i++) {
      other.mutex("busy-" + i).acquire(PATIENCE);
      queue(client, "busy-" + i);
      queue(client, "busy-" + i);
    }
    List<CompletableFuture<Hold>> holds =
        IntStream.range(0, 20).mapToObj(i -> client.mutex("a" + i).acquireAsync(PATIENCE)).toList();
    get(CompletableFuture.allOf(holds.toArray(CompletableFuture[]::new)));

    long began = System.nanoTime();
    Traffic before = proxy.traffic();
    Thread.sleep(LEASE.toMillis());
    long roundTrips = proxy.traffic().since(before).roundTrips();
    long heartbeats = Duration.ofNanos(System.nanoTime() - began).dividedBy(HEARTBEAT) + 1;

    assertThat(roundTrips).isBetween(1L, heartbeats);
    assertThat(holds).allMatch(hold -> hold.join().isValid());
    assertThat(waiters(other, "busy-9")).isEqualTo(2);
  }

  /** Returns a client behind the proxy that has finished connecting. */
  private MutexClient counted(String driver, String lease) {
    proxy = closing(server.newProxy());
    return settled(
        connect(server.uri(proxy), "restart-wait=0s", "prefix=" + prefix, driver, lease));
  }
}
