package io.dmutex.testkit.contract;

class MemoryContractTest extends MutexContract {
  @Override
  protected Harness startHarness() {
    return () -> Site.inProcess("memory://contract");
  }
}
