package io.dmutex.peer.contract;

import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.testkit.contract.Harness;
import io.dmutex.testkit.contract.MutexContract;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class CentralMemberContractTest extends MutexContract {
  @Override
  protected Harness startHarness() {
    return new MemberHarness(Scheme.CENTRAL);
  }
}
