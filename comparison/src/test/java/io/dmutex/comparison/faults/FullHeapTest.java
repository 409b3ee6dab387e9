package io.dmutex.comparison.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.MutexClient;
import io.dmutex.testkit.process.ChildJvm;
import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Chance decides which lines run out of memory, so each run tries other ones. */
class FullHeapTest {
  private static final String LEASE = "lease=" + HeapFiller.LEASE.toSeconds() + "s";

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void aRedisClientRecovers(String driver) throws Exception {
    try (RedisServer server = RedisServer.start()) {
      assertRecovers(with(server.uri(), "client=" + driver));
    }
  }

  @Test
  void aZooKeeperClientRecovers() throws Exception {
    try (ZooKeeperServer server = ZooKeeperServer.start()) {
      assertRecovers(server.uri());
    }
  }

  @Test
  void aMemberOfANativeGroupRecovers() throws Exception {
    List<String> members =
        Stream.generate(() -> Ports.LOOPBACK + ":" + Ports.free()).limit(3).toList();
    String uri = "central://" + String.join(",", members) + "?self=";
    try (MutexClient second = MutexClient.connect(with(uri + members.get(1), LEASE));
        MutexClient third = MutexClient.connect(with(uri + members.get(2), LEASE))) {
      assertRecovers(uri + members.get(0));
      second.mutex("printer").acquire(Duration.ofMinutes(1)).close();
      third.mutex("printer").acquire(Duration.ofMinutes(1)).close();
    }
  }

  private static void assertRecovers(String uri) throws InterruptedException {
    try (ChildJvm child = ChildJvm.start(List.of("-Xmx32m"), HeapFiller.class, with(uri, LEASE))) {
      child.await("recovered");
      assertThat(child.await("closed")).isEmpty();
    }
  }

  private static String with(String uri, String option) {
    return uri + (uri.contains("?") ? "&" : "?") + option;
  }
}
