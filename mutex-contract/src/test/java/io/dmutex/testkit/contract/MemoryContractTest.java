package io.dmutex.testkit.contract;

import java.util.Set;

class MemoryContractTest extends MutexContract {
  @Override
  protected Harness startHarness() {
    return new Harness() {
      @Override
      public Site newSite() {
        return Site.inProcess("memory://contract");
      }

      @Override
      public Set<Exemption> exemptions() {
        return Set.of(Exemption.NO_NETWORK, Exemption.NO_SERVERS, Exemption.NO_STORAGE);
      }
    };
  }
}
