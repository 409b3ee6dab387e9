package io.dmutex.redis.contract;

import io.dmutex.contract.Harness;
import io.dmutex.contract.Harnesses;
import io.dmutex.contract.MutexContract;
import io.dmutex.testkit.server.RedisServer;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class JedisContractTest extends MutexContract {
  @Override
  protected Harness startHarness() {
    return Harnesses.of(RedisServer.start(), "client=jedis");
  }
}
