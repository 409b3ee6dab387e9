package io.dmutex.examples.recipes.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.examples.recipes.Replicas;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ServerExtension;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.config.CronTask;
import org.springframework.scheduling.config.ScheduledTaskHolder;
import org.springframework.scheduling.support.CronExpression;

@ExtendWith(ServerExtension.class)
class ReportJobTest {
  private final AtomicInteger sent = new AtomicInteger();

  @Test
  void oneReplicaRunsEachTickEvenIfItShutsDownBeforeTheOthersFire(RedisServer redis) {
    try (var first = start(redis)) {
      scheduledTask(first).getRunnable().run();
    }
    try (var second = start(redis)) {
      CronTask task = scheduledTask(second);
      task.getRunnable().run();
      assertThat(sent).hasValue(1);

      MutexInfo lock =
          second.getBean(MutexClient.class).admin().inspect("hourly-report").orElseThrow();
      assertThat(Duration.between(lock.since(), lock.minHoldUntil().orElseThrow()))
          .as("the minimum hold, which must end before the next tick")
          .isLessThan(periodOf(task));
    }
  }

  private ConfigurableApplicationContext start(RedisServer redis) {
    return Replicas.start(redis, ReportJob.class, (ReportJob.Reports) sent::incrementAndGet);
  }

  private static CronTask scheduledTask(ConfigurableApplicationContext replica) {
    var tasks = replica.getBean(ScheduledTaskHolder.class).getScheduledTasks();
    return (CronTask) tasks.iterator().next().getTask();
  }

  private static Duration periodOf(CronTask task) {
    CronExpression cron = CronExpression.parse(task.getExpression());
    ZonedDateTime tick = cron.next(ZonedDateTime.now(ZoneOffset.UTC));
    return Duration.between(tick, cron.next(tick));
  }
}
