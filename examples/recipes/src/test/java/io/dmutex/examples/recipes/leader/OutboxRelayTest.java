package io.dmutex.examples.recipes.leader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.MutexAdmin;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.examples.recipes.Replicas;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ServerExtension;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.context.ConfigurableApplicationContext;

@ExtendWith(ServerExtension.class)
class OutboxRelayTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private record Batch(String replica, long token) {}

  private final List<Batch> batches = new CopyOnWriteArrayList<>();

  @Test
  void oneReplicaLeadsAndTheOtherTakesOverAfterALossOrAShutdown(RedisServer redis) {
    try (var first = start(redis, "first")) {
      awaitLeader("first");
      MutexAdmin admin = first.getBean(MutexClient.class).admin();
      try (var second = start(redis, "second")) {
        await().atMost(TIMEOUT).until(() -> lock(admin).waiters() == 1);
        assertThat(batches).extracting(Batch::replica).containsOnly("first");

        admin.breakHold("outbox-relay", lock(admin).holdId());
        awaitLeader("second");
      }
      awaitLeader("first");
    }

    assertThat(batches.stream().map(Batch::token).toList()).isSorted();
    assertThat(batches.stream().distinct().map(Batch::replica))
        .containsExactly("first", "second", "first");
  }

  private ConfigurableApplicationContext start(RedisServer redis, String name) {
    OutboxRelay.Outbox outbox = token -> batches.add(new Batch(name, token));
    return Replicas.start(redis, OutboxRelay.class, outbox);
  }

  private void awaitLeader(String name) {
    await()
        .atMost(TIMEOUT)
        .until(() -> !batches.isEmpty() && batches.get(batches.size() - 1).replica().equals(name));
  }

  private static MutexInfo lock(MutexAdmin admin) {
    return admin.inspect("outbox-relay").orElseThrow();
  }
}
