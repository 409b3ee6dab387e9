package io.dmutex.redis.contract;

import io.dmutex.testkit.contract.Harness;
import io.dmutex.testkit.contract.Harnesses;
import io.dmutex.testkit.contract.MutexContract;
import io.dmutex.testkit.server.RedisSentinel;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class SentinelLettuceContractTest extends MutexContract {
  @Override
  protected Harness startHarness() {
    return Harnesses.of(RedisSentinel.start(), "client=lettuce");
  }
}
