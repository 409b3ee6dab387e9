package io.dmutex.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.testkit.process.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeftoversTest {
  /** Starts all that can be left behind, from a plain main, and closes none of it. */
  static final class Careless {
    public static void main(String[] args) throws Exception {
      if (args.length == 0) {
        RedisServer.startLocal();
        ZooKeeperServer.startLocal();
        ChildJvm.start(Careless.class, "child").freeze();
        System.out.println("started");
      }
      Thread.sleep(120_000);
    }
  }

  @Test
  void aSignalledJvmLeavesNoProcessAndNoFolder(@TempDir Path temp) throws Exception {
    try (ChildJvm jvm = ChildJvm.start(List.of("-Djava.io.tmpdir=" + temp), Careless.class)) {
      jvm.await("started");
      List<ProcessHandle> children = ProcessHandle.of(jvm.pid()).orElseThrow().children().toList();
      assertThat(children).hasSize(2);
      assertThat(temp.toFile().list()).hasSize(2);

      // The JVM ends on TERM as it does on Ctrl-C, which a background build inherits as ignored.
      jvm.signal("TERM");
      jvm.awaitExit();

      assertThat(children).noneMatch(ProcessHandle::isAlive);
      assertThat(temp).isEmptyDirectory();
    }
  }
}
