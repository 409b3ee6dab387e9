package io.dmutex.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class UsageTest {
  @AutoClose
  private final MutexClient client = MutexClient.connect("memory://" + UUID.randomUUID());

  private final Usage usage = new Usage(client);
  private final Mutex report = usage.withOptions();

  @Test
  void eachWayOfLockingHoldsAndReleases() throws Exception {
    long token = usage.call(report);
    assertThat(usage.withoutBlocking(report).get()).isNotEqualTo("charged with token " + token);
    assertThat(usage.severalNames()).hasSize(2).allMatch(each -> each > 0);
    usage.asLock(() -> assertThat(client.admin().inspect("report")).isPresent());
    assertThat(usage.reenter(report)).isTrue();

    assertThat(client.admin().list("", 10)).isEmpty();
  }

  @Test
  void aBrokenHoldCancelsItsJob() throws Exception {
    FutureTask<Boolean> job =
        new FutureTask<>(
            () -> {
              usage.breakHoldsFromBefore(Instant.MAX);
              new CountDownLatch(1).await();
              return true;
            });

    assertThat(usage.runUntilLost(report, job)).isFalse();
    assertThat(job).isCancelled();
  }
}
