package io.dmutex.peer;

import static io.dmutex.peer.Group.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.view.Link;
import io.dmutex.spi.Address;
import io.dmutex.testkit.proxy.Ports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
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
            guest.mutex("lock", MutexOptions.defaults().withLabel("job")).acquire(PATIENCE)) {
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

      try (Hold unused = guest.mutex("lock").acquire(PATIENCE)) {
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
      Hold first = guest.mutex("lock").acquire(PATIENCE);
      List<CompletableFuture<Long>> tokens = new ArrayList<>();
      for (int i = 0; i < Link.WINDOW + 100; i++) {
        tokens.add(
            guest.mutex("lock").acquireAsync(Duration.ofHours(1)).thenApply(GuestTest::release));
      }
      await()
          .atMost(PATIENCE)
          .until(() -> guest.admin().inspect("lock").orElseThrow().waiters() == tokens.size());
      first.close();

      assertThat(tokens.stream().map(CompletableFuture::join).toList()).isSorted();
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
