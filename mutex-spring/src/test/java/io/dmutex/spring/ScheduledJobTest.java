package io.dmutex.spring;

import static io.dmutex.spring.Application.OWN_THREAD;
import static io.dmutex.spring.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.testkit.server.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** A minimum hold keeps a job from running twice in a period, whoever stops or starts meanwhile. */
class ScheduledJobTest {
  @EnableScheduling
  static class Frequent {
    /** When the backend granted each run, on any replica. */
    static final List<Instant> RUNS = new CopyOnWriteArrayList<>();

    private final MutexClient client;

    Frequent(MutexClient client) {
      this.client = client;
    }

    @Scheduled(fixedRate = 500)
    @WithMutex(value = "job", skipIfBusy = true, minHold = "450ms")
    public void run() {
      RUNS.add(client.admin().inspect("job").orElseThrow().since());
    }
  }

  @EnableScheduling
  static class Report {
    static final AtomicInteger RUNS = new AtomicInteger();

    @Scheduled(fixedRateString = "PT10M")
    @WithMutex(value = "report", skipIfBusy = true, minHold = "9m50s")
    public void send() {
      RUNS.incrementAndGet();
    }
  }

  @Test
  void replicasRunAFixedRateJobOnceAPeriodAlsoAcrossARestart() {
    String uri = "memory://replicas";
    try (Application steady = new Application(uri, Frequent.class, ThreadPoolTaskScheduler.class)) {
      for (int start = 0; start < 2; start++) {
        try (Application other =
            new Application(uri, Frequent.class, ThreadPoolTaskScheduler.class)) {
          int before = Frequent.RUNS.size();
          eventually(() -> Frequent.RUNS.size() >= before + 2);
        }
      }
    }
    for (int i = 1; i < Frequent.RUNS.size(); i++) {
      assertThat(Duration.between(Frequent.RUNS.get(i - 1), Frequent.RUNS.get(i)))
          .isGreaterThanOrEqualTo(Duration.ofMillis(449)); // Grants are shown to the millisecond.
    }
  }

  @Test
  void aShutdownDoesNotWaitForTheMinimumAndTheNextStartSkipsTheJob() {
    try (RedisServer redis = RedisServer.startLocal()) {
      String uri = redis.uri() + "?timeout=60s&restart-wait=0s";
      MutexInfo kept;
      try (Application app = new Application(uri, Report.class, ThreadPoolTaskScheduler.class)) {
        eventually(() -> Report.RUNS.get() == 1);
        // Well below the 30 s for which a shutdown waits for an open hold.
        assertThat(CompletableFuture.runAsync(app.context::close, OWN_THREAD))
            .succeedsWithin(Duration.ofSeconds(20));
        kept = app.inspect("report");
      }
      try (Application app = new Application(uri, Report.class, ThreadPoolTaskScheduler.class)) {
        var scheduler = app.bean(ThreadPoolTaskScheduler.class).getScheduledThreadPoolExecutor();
        eventually(() -> scheduler.getCompletedTaskCount() == 1);
        assertThat(Report.RUNS).hasValue(1);
        assertThat(app.inspect("report").holdId()).isEqualTo(kept.holdId());
      }
    }
  }
}
