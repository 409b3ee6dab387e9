package io.dmutex.zookeeper;

import io.dmutex.contract.Harness;
import io.dmutex.contract.Harnesses;
import io.dmutex.contract.MutexContract;
import io.dmutex.testkit.server.ZooKeeperEnsemble;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class EnsembleContractTest extends MutexContract {
  @Override
  protected Harness startHarness() {
    return Harnesses.of(ZooKeeperEnsemble.start(), "");
  }
}
