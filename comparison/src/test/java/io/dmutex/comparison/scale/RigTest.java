package io.dmutex.comparison.scale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.TestServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RigTest {
  static List<TestServer> servers() {
    return List.of(RedisServer.start(), ZooKeeperServer.start(), PostgresServer.start());
  }

  @ParameterizedTest
  @MethodSource("servers")
  void countsWhatLocksLeaveOnAServerAndNotTheMarker(TestServer server) throws Exception {
    try (MutexClient client = MutexClient.connect(server.uri())) {
      try (Hold hold = client.mutex("orders").acquire(Duration.ofMinutes(1))) {
        assertThat(Rig.entries(server)).isPositive();
        hold.ensureValid();
      }
    }
    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(() -> assertThat(Rig.entries(server)).isZero());
  }
}
