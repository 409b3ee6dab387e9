package io.dmutex.contract;

import java.util.Set;
import java.util.UUID;

class MemoryContractTest extends MutexContract {
  @Override
  protected Harness startHarness() {
    return new Harness() {
      @Override
      public Site newSite() {
        // Clients of one name run each other's tasks, and so may start each other's threads.
        return Site.inProcess("memory://" + UUID.randomUUID());
      }

      @Override
      public Set<Exemption> exemptions() {
        return Set.of(Exemption.NO_NETWORK, Exemption.NO_SERVERS, Exemption.NO_STORAGE);
      }
    };
  }
}
