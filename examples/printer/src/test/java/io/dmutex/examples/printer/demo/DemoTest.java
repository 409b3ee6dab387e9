package io.dmutex.examples.printer.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.testkit.internal.ClientTestBase;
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

    assertThat(demo.awaitExit()).as(demo.output()).isZero();
    assertThat(demo.output().strip()).endsWith("13 pages, 0 garbled");
  }

  @Test
  void withoutTheLockPagesAreGarbled() throws Exception {
    ChildJvm demo = demo("--no-lock", "--backend", "Redis");

    assertThat(demo.awaitExit()).as(demo.output()).isEqualTo(1);
    assertThat(demo.output().strip()).containsPattern("6 pages, [1-6] garbled$");
  }

  @Test
  void aSignalLeavesNoProcessBehindNotEvenAFrozenOne() throws Exception {
    ChildJvm demo = demo("--backend", "redis");
    demo.await("B is frozen");
    demo.await("    A-");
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

  private ChildJvm demo(String... arguments) {
    return closing(ChildJvm.start(Demo.class, arguments));
  }
}
