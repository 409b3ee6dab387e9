package io.dmutex.redis.contract;

import io.dmutex.contract.Harness;
import io.dmutex.contract.Harnesses;
import io.dmutex.contract.MutexContract;
import io.dmutex.testkit.server.RedisReplication;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
@Tag("versions")
class ReplicasContractTest extends MutexContract {
  @Override
  protected Harness startHarness() {
    return Harnesses.of(RedisReplication.start(1), "replicas=1");
  }
}
