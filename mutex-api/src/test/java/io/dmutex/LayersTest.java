package io.dmutex;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each package may import only those before it, so that none depends on itself in a circle. */
class LayersTest {
  private static final List<String> LAYERS =
      List.of(
          "io.dmutex.internal.text",
          "io.dmutex.internal.concurrent",
          "io.dmutex.internal.config",
          "io.dmutex",
          "io.dmutex.spi",
          "io.dmutex.internal.lease",
          "io.dmutex.internal.memory",
          "io.dmutex.internal.engine",
          "io.dmutex.internal");
  private static final Pattern PACKAGE =
      Pattern.compile(
          "^(?:package|import(?: static)?) (io\\.dmutex[a-z.]*)(?:;|\\.[A-Z].*)$",
          Pattern.MULTILINE);

  @Test
  void onlyTheEntryPointIsReachedFromBelow() throws IOException {
    List<String> upward = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        List<String> named =
            PACKAGE.matcher(Files.readString(file)).results().map(found -> found.group(1)).toList();
        assertThat(LAYERS).containsAll(named);
        named.stream()
            .filter(imported -> LAYERS.indexOf(imported) > LAYERS.indexOf(named.get(0)))
            .forEach(imported -> upward.add(file.getFileName() + " imports " + imported));
      }
    }
    assertThat(upward).containsExactly("MutexClient.java imports io.dmutex.internal");
  }
}
