package io.dmutex.peer.contract;

import io.dmutex.contract.Harness;
import io.dmutex.contract.MutexContract;
import io.dmutex.peer.internal.algorithm.Scheme;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class RicartAgrawalaMemberContractTest extends MutexContract {
  @Override
  protected Harness startHarness() {
    return new MemberHarness(Scheme.RICART_AGRAWALA);
  }
}
