package io.dmutex.redis.manual;

import static org.junit.jupiter.api.Assertions.assertFalse;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ServerExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The manual's example of a real server behind a proxy. */
@ExtendWith(ServerExtension.class)
class CutOffTest {
  @Test
  void aHolderThatIsCutOffGivesWay(RedisServer redis) throws Exception {
    try (FaultProxy network = redis.newProxy();
        MutexClient first = MutexClient.connect(redis.uri(network) + "?lease=2s");
        MutexClient second = MutexClient.connect(redis.uri())) {
      Hold old = first.mutex("printer").acquire();
      network.cut();
      second.mutex("printer").acquire();
      assertFalse(old.isValid());
      network.heal();
    }
  }
}
