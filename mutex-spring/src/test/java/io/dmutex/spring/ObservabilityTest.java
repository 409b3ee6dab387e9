package io.dmutex.spring;

import static io.dmutex.spring.Application.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.spring.internal.actuator.LocksEndpoint;
import io.dmutex.spring.metrics.MutexMetrics;
import io.dmutex.testkit.server.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class ObservabilityTest {
  final ApplicationContextRunner runner =
      Application.runner()
          .withClassLoader(new FilteredClassLoader("org.springframework.boot.health"))
          .withPropertyValues("dmutex.uri=memory://observed");

  @Test
  void healthFollowsTheBackend() {
    try (RedisServer redis = RedisServer.startLocal()) {
      runner
          .withPropertyValues("dmutex.uri=" + redis.uri() + "?timeout=1s")
          .run(
              context -> {
                HealthIndicator indicator = context.getBean(HealthIndicator.class);
                Health up =
                    await()
                        .atMost(PATIENCE)
                        .until(indicator::health, health -> health.getStatus().equals(Status.UP));
                assertThat(up.getDetails()).containsKeys("version", "trial lock");
                redis.kill();
                assertThat(indicator.health().getStatus()).isEqualTo(Status.DOWN);
              });
    }
  }

  @Test
  void healthChecksLeaveNothingInTheBackend() {
    try (RedisServer redis = RedisServer.startLocal()) {
      runner
          .withPropertyValues("dmutex.uri=" + redis.uri() + "?timeout=60s&restart-wait=0s")
          .run(
              context -> {
                HealthIndicator indicator = context.getBean(HealthIndicator.class);
                for (int i = 0; i < 5; i++) {
                  assertThat(indicator.health().getDetails())
                      .containsEntry("trial lock", "taken, handed over and released");
                }
                assertThat(redis.command("KEYS", "*")).noneMatch(key -> key.contains("check"));
              });
    }
  }

  @Test
  void theEndpointShowsHoldersAndWaiters() {
    runner
        .withPropertyValues("management.endpoints.web.exposure.include=dmutex")
        .run(
            context -> {
              MutexClient client = context.getBean(MutexClient.class);
              LocksEndpoint endpoint = context.getBean(LocksEndpoint.class);
              try (Hold a = client.mutex("a").acquire();
                  Hold b = client.mutex("b").acquire()) {
                var waiter = client.mutex("a").acquireAsync(PATIENCE);
                assertThat(endpoint.locks().get("locks")).asInstanceOf(LIST).hasSize(2);
                assertThat(endpoint.locksStartingWith("a").get("locks"))
                    .asInstanceOf(LIST)
                    .singleElement(MAP)
                    .containsEntry("waiters", 1)
                    .containsEntry("token", a.fencingToken())
                    .containsEntry("pid", ProcessHandle.current().pid());
                assertThat(endpoint.locks().get("locks"))
                    .asInstanceOf(LIST)
                    .extracting("thread")
                    .containsOnly(Thread.currentThread().getName());
                assertThat(endpoint.locks().get("queues"))
                    .asInstanceOf(MAP)
                    .containsOnlyKeys("a")
                    .extractingByKey("a", LIST)
                    .singleElement(MAP)
                    .containsEntry("pid", ProcessHandle.current().pid())
                    .containsKey("since");
                waiter.cancel(false);
              }
            });
  }

  @Test
  void theEndpointShowsEveryHolderWithItsFormAndMinimumHold() {
    runner
        .withPropertyValues(
            "management.endpoints.web.exposure.include=dmutex", "dmutex.uri=memory://forms")
        .run(
            context -> {
              MutexClient client = context.getBean(MutexClient.class);
              LocksEndpoint endpoint = context.getBean(LocksEndpoint.class);
              MutexOptions kept = MutexOptions.defaults().withMinHold(Duration.ofHours(1));
              client.semaphore("partner", 5, kept).acquire().close();
              try (Hold one = client.mutex("index").shared().acquire();
                  Hold two = client.mutex("index").shared().acquire()) {
                assertThat(endpoint.locksStartingWith("index").get("locks"))
                    .asInstanceOf(LIST)
                    .extracting("holdId", "shared", "holders")
                    .containsExactly(tuple(one.id(), true, 2), tuple(two.id(), true, 2));
              }
              assertThat(endpoint.locks().get("locks"))
                  .asInstanceOf(LIST)
                  .singleElement(MAP)
                  .containsEntry("permits", 5)
                  .containsKey("minHoldUntil");
            });
  }

  @Test
  void eachAppearsOnlyWithItsLibraryAndWhenWanted() {
    runner
        .withPropertyValues("management.health.dmutex.enabled=false")
        .run(
            context ->
                assertThat(context)
                    .hasSingleBean(MutexMetrics.class)
                    .doesNotHaveBean(HealthIndicator.class)
                    .doesNotHaveBean(LocksEndpoint.class));
    runner
        .withClassLoader(
            new FilteredClassLoader(
                "io.micrometer",
                "org.springframework.boot.actuate",
                "org.springframework.boot.health"))
        .withPropertyValues("management.endpoints.web.exposure.include=*")
        .run(
            context ->
                assertThat(context)
                    .hasNotFailed()
                    .doesNotHaveBean("dmutexMetrics")
                    .doesNotHaveBean("dmutexHealthIndicator")
                    .doesNotHaveBean("dmutexEndpoint"));
  }
}
