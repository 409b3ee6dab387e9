package io.dmutex.testkit.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.testkit.process.ChildJvm;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PortsTest {
  @Test
  void anotherJvmIsNeverGivenAPortOfOursThatIsUnbound() throws Exception {
    String ours = String.valueOf(Ports.free());
    try (ChildJvm other = ChildJvm.start(WholeRange.class, ours)) {
      assertThat(other.await("given")).isEqualTo("false");
    }
  }

  public static final class WholeRange {
    public static void main(String[] arguments) {
      int theirs = Integer.parseInt(arguments[0]);
      System.out.println(
          "given " + IntStream.range(0, 22_000).anyMatch(i -> Ports.free() == theirs));
    }

    private WholeRange() {}
  }
}
