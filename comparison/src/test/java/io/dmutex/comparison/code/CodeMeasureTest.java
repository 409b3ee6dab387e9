package io.dmutex.comparison.code;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CodeMeasureTest {
  @Test
  void findsEveryPartInThisCheckout() throws IOException {
    assertThat(CodeMeasure.run(Path.of(".."))).allMatch(part -> part.lines() > 0).hasSize(10);
  }

  @Test
  void countsOnlyCode(@TempDir Path folder) throws IOException {
    Files.writeString(
        folder.resolve("A.java"),
        "package a;\nimport b;\n\n/**\n * c\n */\nclass A {\n  // d\n}\n");
    Files.writeString(folder.resolve("a.lua"), "-- e\nreturn 1\n");
    Files.writeString(folder.resolve("notes.txt"), "f\n");

    assertThat(CodeMeasure.linesUnder(folder)).isEqualTo(3);
  }
}
