package io.dmutex.testkit.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.junit.jupiter.api.Test;

class ChildJvmTest {
  static final class Echo {
    public static void main(String[] args) {
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(line -> System.out.println(args[0] + " " + line));
    }
  }

  @Test
  void talksFreezesResumesAndDies() throws Exception {
    try (ChildJvm child = ChildJvm.start(Echo.class, "heard")) {
      child.send("打印机");
      assertThat(child.await("heard")).isEqualTo("打印机");

      child.freeze();
      child.send("asleep");
      Thread.sleep(200);
      assertThat(child.output()).doesNotContain("asleep");
      child.resume();
      assertThat(child.await("heard")).isEqualTo("asleep");

      child.kill();
      assertThat(child.awaitExit()).isEqualTo(128 + 9);
      assertThatThrownBy(() -> child.await("heard"))
          .hasMessageContaining("ended without printing")
          .hasMessageContaining("heard asleep");
    }
  }
}
