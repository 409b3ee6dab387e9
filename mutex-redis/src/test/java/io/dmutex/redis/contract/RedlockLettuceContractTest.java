package io.dmutex.redis.contract;

import io.dmutex.contract.Harness;
import io.dmutex.contract.Harnesses;
import io.dmutex.contract.MutexContract;
import io.dmutex.testkit.server.RedlockServers;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
@Tag("versions")
class RedlockLettuceContractTest extends MutexContract {
  @Override
  protected Harness startHarness() {
    return Harnesses.of(RedlockServers.start(3), "client=lettuce");
  }
}
