package io.dmutex.zookeeper;

import io.dmutex.contract.Harness;
import io.dmutex.contract.Harnesses;
import io.dmutex.contract.MutexContract;
import io.dmutex.testkit.server.ZooKeeperServer;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class StandaloneContractTest extends MutexContract {
  @Override
  protected Harness startHarness() {
    return Harnesses.of(ZooKeeperServer.start(), "");
  }
}
