package io.dmutex.redis.contract;

import io.dmutex.testkit.contract.Harness;
import io.dmutex.testkit.contract.Harnesses;
import io.dmutex.testkit.contract.MutexContract;
import io.dmutex.testkit.server.RedisServer;

class LettuceContractTest extends MutexContract {
  @Override
  protected Harness startHarness() {
    return Harnesses.of(RedisServer.start(), "client=lettuce");
  }
}
