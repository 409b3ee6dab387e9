package io.dmutex.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.MutexClient;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SharingTest {
  private final String uri = "memory://" + UUID.randomUUID();
  @AutoClose private final MutexClient first = MutexClient.connect(uri);
  @AutoClose private final MutexClient second = MutexClient.connect(uri);
  private final Sharing here = new Sharing(first);
  private final Sharing there = new Sharing(second);

  @Test
  void readersAndPermitsHoldTogether() throws Exception {
    assertThat(here.read(() -> there.read(() -> "found"))).isEqualTo("found");
    assertThat(here.callPartner(() -> there.callPartner(() -> "sent"))).isEqualTo("sent");
  }

  @Test
  void othersSeeWhoLeads() throws Exception {
    CountDownLatch shutdown = new CountDownLatch(1);
    AtomicReference<String> seen = new AtomicReference<>();
    Runnable message =
        () -> {
          seen.set(there.leader().orElseThrow());
          shutdown.countDown();
        };

    here.lead(new LinkedBlockingQueue<>(List.of(message)), shutdown);

    assertThat(seen).hasValue("replica-1");
    assertThat(there.leader()).isEmpty();
  }

  @Test
  void aJobRunsOnceAPeriodThoughItsReplicaHasStopped() {
    AtomicInteger runs = new AtomicInteger();
    here.runOnceAPeriod(runs::incrementAndGet);
    first.close();
    there.runOnceAPeriod(runs::incrementAndGet);

    assertThat(runs).hasValue(1);
  }
}
