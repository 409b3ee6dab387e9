package io.dmutex.spring.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.spring.internal.actuator.HealthReport;
import io.dmutex.testkit.process.ChildJvm;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MutexMetricsTest {
  @AutoClose final MutexClient client = MutexClient.connect("memory://" + UUID.randomUUID());
  final MeterRegistry registry = new SimpleMeterRegistry();

  @Test
  void countsEachOutcomeAndNeverShowsAName() throws Exception {
    new MutexMetrics(client).bindTo(registry);
    Mutex mutex = client.mutex("secret-name", MutexOptions.defaults().withLabel("orders"));
    mutex.acquire().close();
    Hold lost = mutex.acquire();
    mutex.tryAcquire();
    mutex.tryAcquire(Duration.ofMillis(5));
    mutex.acquireAsync(Duration.ofMinutes(1));
    mutex.acquireAsync(Duration.ofMinutes(1));
    client.admin().breakHold("secret-name", lost.id());

    await()
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              assertThat(registry.get("dmutex.wait").tag("outcome", "granted").timer().count())
                  .isEqualTo(3);
              assertThat(registry.get("dmutex.hold").tag("outcome", "released").timer().count())
                  .isOne();
              for (String counter : List.of("dmutex.skips", "dmutex.timeouts", "dmutex.losses")) {
                assertThat(registry.get(counter).tag("label", "orders").counter().count()).isOne();
              }
              assertThat(registry.get("dmutex.held").gauge().value()).isOne();
              assertThat(registry.get("dmutex.waiting").gauge().value()).isOne();
            });
    assertThat(registry.getMeters().stream().map(meter -> meter.getId().toString()))
        .noneMatch(id -> id.contains("secret-name"));
  }

  @Test
  void countsEveryHolderAndLeaderButNoMinimumHoldAfterItsRelease() throws Exception {
    new MutexMetrics(client).bindTo(registry);
    MutexOptions options = MutexOptions.defaults();
    client
        .mutex("job", options.withLabel("job").withMinHold(Duration.ofHours(1)))
        .acquire()
        .close();
    for (int i = 0; i < 3; i++) {
      client.mutex("index", options.withLabel("readers")).shared().acquire();
      client.semaphore("partner", 2, options.withLabel("calls")).tryAcquire();
      client
          .mutex("consumer", options.withLabel("leader"))
          .lead(term -> Thread.sleep(Long.MAX_VALUE));
    }

    await()
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              assertThat(List.of("job", "readers", "calls", "leader"))
                  .map(label -> registry.get("dmutex.held").tag("label", label).gauge().value())
                  .containsExactly(0.0, 3.0, 2.0, 1.0);
              assertThat(registry.get("dmutex.skips").tag("label", "calls").counter().count())
                  .isOne();
            });
  }

  @Test
  void theGaugesAreRightAfterEventsWereDropped() throws Exception {
    CompletableFuture<Void> resume = new CompletableFuture<>();
    client.addListener(event -> resume.join());
    new MutexMetrics(client).bindTo(registry);
    int acquisitions = 40_000; // With three events each, they overflow the engine's backlog.
    Hold early = client.mutex("early").acquire();
    client.mutex("kept").acquire();
    for (int i = 0; i < acquisitions; i++) {
      client.mutex("a").acquire().close();
    }
    early.close();
    resume.complete(null);

    // Events come in order, so all earlier ones have been counted once this label shows.
    Mutex marker = client.mutex("marker", MutexOptions.defaults().withLabel("marker"));
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              marker.acquire().close();
              return registry.find("dmutex.held").tag("label", "marker").gauge() != null;
            });
    assertThat(
            registry
                .get("dmutex.hold")
                .tags("label", "none", "outcome", "released")
                .timer()
                .count())
        .isLessThan(acquisitions);
    assertThat(registry.get("dmutex.waiting").tag("label", "none").gauge().value()).isZero();
    assertThat(registry.get("dmutex.held").tag("label", "none").gauge().value()).isOne();
  }

  @Test
  void healthChecksAreNotCounted() throws Exception {
    new MutexMetrics(client).bindTo(registry);
    assertThat(HealthReport.of(client).details()).containsKey("trial lock");
    client.mutex("a").acquire().close();
    await().until(() -> registry.find("dmutex.hold").tag("label", "none").timer() != null);
    assertThat(registry.getMeters())
        .allMatch(meter -> "none".equals(meter.getId().getTag("label")));
  }

  @Test
  void labelsCannotGrowWithoutBound() throws Exception {
    new MutexMetrics(client).bindTo(registry);
    for (int i = 0; i < 300; i++) {
      client.mutex("a", MutexOptions.defaults().withLabel("order " + i)).acquire().close();
    }
    await()
        .ignoreExceptions()
        .until(() -> registry.get("dmutex.hold").tag("label", "other").timer().count() == 200);
    assertThat(registry.get("dmutex.hold").timers()).hasSize(101);
  }

  @Test
  void worksWithNoSpringOnTheClassPath() throws Exception {
    String withoutSpring =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.contains("springframework"))
            .collect(Collectors.joining(File.pathSeparator));
    try (ChildJvm child = ChildJvm.start(List.of("-cp", withoutSpring), PlainProgram.class)) {
      assertThat(child.await("holds:")).isEqualTo("1");
    }
  }

  static class PlainProgram {
    public static void main(String[] arguments) throws Exception {
      MeterRegistry registry = new SimpleMeterRegistry();
      try (MutexClient client = MutexClient.connect("memory://plain")) {
        new MutexMetrics(client).bindTo(registry);
        client.mutex("a").acquire().close();
      }
      System.out.println("holds: " + registry.get("dmutex.hold").timer().count());
    }
  }
}
