package io.dmutex.examples.printer.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.testkit.internal.Signals;
import io.dmutex.testkit.process.ChildJvm;
import io.dmutex.testkit.proxy.Ports;
import java.util.List;
import org.junit.jupiter.api.Test;

class DemoTest extends ClientTestBase {
  @Test
  void pagesStayWholeThroughAKillAndAFreeze() throws Exception {
    ChildJvm demo = demo();
    demo.await("A is killed");
    demo.await("B is frozen");
    demo.await("  The printer refuses");

    assertThat(verdictOf(demo)).as(demo.output()).isEqualTo("13 pages, 0 garbled");
    assertThat(demo.awaitExit()).as(demo.output()).isZero();
  }

  @Test
  void withoutTheLockPagesAreGarbled() throws Exception {
    ChildJvm demo = demo("--no-lock", "--backend", "Redis");

    assertThat(verdictOf(demo)).as(demo.output()).matches("6 pages, [1-6] garbled");
    assertThat(demo.awaitExit()).as(demo.output()).isEqualTo(1);
  }

  @Test
  void aSignalLeavesNoProcessBehindNotEvenAFrozenOne() throws Exception {
    ChildJvm demo = demo("--backend", "redis");
    long workstation = Long.parseLong(demo.await("A is back as process").replace(".", ""));
    // The demo would soon wake one that it had frozen itself, and end. It waits for this one.
    assertThat(Signals.send(ProcessHandle.of(workstation).orElseThrow(), "STOP")).isTrue();
    List<ProcessHandle> started = ProcessHandle.of(demo.pid()).orElseThrow().descendants().toList();

    demo.signal("TERM");

    assertThat(started).hasSizeGreaterThanOrEqualTo(4);
    assertThat(demo.awaitExit()).isEqualTo(143);
    await().until(() -> started.stream().noneMatch(ProcessHandle::isAlive));
  }

  @Test
  void aBackendThatIsDownIsNamed() throws Exception {
    String address = Ports.LOOPBACK + ":" + Ports.free();
    ChildJvm demo = demo("--backend", "redis://:s3cret@" + address);

    assertThat(demo.awaitExit()).isEqualTo(69);
    assertThat(demo.output()).contains(address).doesNotContain("s3cret");
  }

  /** Reads standard output alone, since a server may log on standard error as it stops. */
  private static String verdictOf(ChildJvm demo) throws InterruptedException {
    demo.await("The spool, read back.");
    return demo.await("");
  }

  private ChildJvm demo(String... arguments) {
    return closing(ChildJvm.start(Demo.class, arguments));
  }
}
