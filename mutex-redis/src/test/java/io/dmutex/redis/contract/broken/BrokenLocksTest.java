package io.dmutex.redis.contract.broken;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.dmutex.contract.Harness;
import io.dmutex.contract.Site;
import io.dmutex.contract.internal.cases.Topics;
import io.dmutex.contract.internal.run.CaseMethod;
import io.dmutex.contract.internal.run.Run;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Shows that the contract's cases can fail, each for the reason that it is named after. */
class BrokenLocksTest {
  @TestFactory
  Stream<DynamicTest> theContractCatches() {
    List<Run> runs = new ArrayList<>();
    List<DynamicTest> tests = new ArrayList<>();
    for (Flaw flaw : Flaw.values()) {
      List<CaseMethod> cases = Topics.select(String.join("|", flaw.complaintByCase.keySet()));
      Run run = Run.start(cases, new Broken(RedisServer.startLocal(), flaw));
      runs.add(run);
      flaw.complaintByCase.forEach(
          (name, complaint) ->
              tests.add(failure(flaw, run, Topics.select(name).get(0), complaint)));
    }
    return tests.stream().onClose(() -> runs.forEach(Run::close));
  }

  private static DynamicTest failure(Flaw flaw, Run run, CaseMethod each, String complaint) {
    return dynamicTest(
        flaw + " in " + each.name(),
        () ->
            assertThatThrownBy(() -> run.await(each), "%s in %s", flaw, each.name())
                .isInstanceOf(AssertionError.class)
                .hasMessageFindingMatch(complaint));
  }

  private record Broken(RedisServer server, Flaw flaw) implements Harness {
    @Override
    public Site newSite() {
      FaultProxy proxy = server.newProxy();
      return Site.proxied(uri(proxy.address()), uri(server.address()), List.of(proxy));
    }

    @Override
    public void restart() {
      server.restart();
    }

    @Override
    public void restartEmpty() {
      server.restartEmpty();
    }

    @Override
    public void close() {
      server.close();
    }

    private String uri(String address) {
      return "broken://" + address + "/" + flaw;
    }
  }
}
