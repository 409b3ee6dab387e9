package io.dmutex.peer;

import static io.dmutex.peer.Group.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.view.ReliableLink;
import io.dmutex.testkit.proxy.Ports;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

class GuestTest {
  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aCoordinatorAndItsGuestFromTheBuilder() throws Exception {
    String address = Ports.LOOPBACK + ":" + Ports.free();
    String uri = "central://" + address;
    long floor = 1L << 60;
    try (MutexClient coordinator = build(uri + "?self=" + address, floor);
        MutexClient guest = build(uri, floor);
        Hold hold =
            guest.mutex("lock", MutexOptions.defaults().withLabel("job")).acquire(TIMEOUT)) {
      assertThat(hold.fencingToken()).isGreaterThan(floor);
      assertThat(coordinator.admin().inspect("lock").orElseThrow().label()).isEqualTo("job");
      assertThat(Group.finding(guest, "lease")).isEqualTo("3s");
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aGuestNeedsToKnowOnlyOneMember() throws Exception {
    try (Group group = Group.started(Scheme.RICART_AGRAWALA, 3, "lease=3s")) {
      Address known = group.addresses().get(2);
      MutexClient guest = group.connect("ricart-agrawala://" + known + "?lease=3s");

      try (Hold unused = guest.mutex("lock").acquire(TIMEOUT)) {
        assertThat(group.member(0).mutex("lock").tryAcquire()).isEmpty();
      }
      assertThat(Group.finding(guest, "members")).endsWith(Group.listOf(group.addresses()));
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void moreWaitersThanALinksWindowAreServedInOrder() throws Exception {
    try (Group group = Group.started(Scheme.CENTRAL, 3, "lease=3s")) {
      MutexClient guest = group.guest();
      // The engine sends only so many waiters for one name.
      List<String> names =
          IntStream.range(0, ReliableLink.WINDOW / 500 + 1).mapToObj(i -> "lock-" + i).toList();
      Hold first = guest.allOf(names).acquire(TIMEOUT);
      Map<String, List<CompletableFuture<Long>>> tokens = new HashMap<>();
      for (String name : names) {
        tokens.put(
            name,
            Stream.generate(
                    () ->
                        guest
                            .mutex(name)
                            .acquireAsync(Duration.ofHours(1))
                            .thenApply(GuestTest::release))
                .limit(500)
                .toList());
      }
      for (String name : names) {
        await()
            .atMost(TIMEOUT)
            .until(() -> guest.admin().inspect(name).orElseThrow().waiters() == 500);
      }
      first.close();

      for (String name : names) {
        assertThat(tokens.get(name).stream().map(CompletableFuture::join).toList()).isSorted();
      }
    }
  }

  private static long release(Hold hold) {
    hold.releaseAsync();
    return hold.fencingToken();
  }

  private static MutexClient build(String uri, long floor) {
    MutexClient client =
        PeerMutexBuilder.fromUri(uri)
            .lease(Duration.ofSeconds(3))
            .timeout(Duration.ofSeconds(10))
            .tokenFloor(floor)
            .build();
    return client;
  }
}
