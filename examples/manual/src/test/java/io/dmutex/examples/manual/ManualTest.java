package io.dmutex.examples.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the README and the pages under {@code docs} true to the code. */
class ManualTest {
  private static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();
  private static final Pattern JAVA_BLOCK = Pattern.compile("(?s)```java\n(.*?)```");
  private static final Pattern ANY_BLOCK = Pattern.compile("(?s)```\\w*\n(.*?)```");
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");
  private static final String SOURCES =
      files(ROOT, ".java").map(file -> unindented(read(file))).collect(joining());

  static Stream<Path> pages() {
    return Stream.concat(Stream.of(ROOT.resolve("README.md")), files(ROOT.resolve("docs"), ".md"));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyJavaExampleIsCompiledCode(Path page) {
    assertThat(JAVA_BLOCK.matcher(read(page)).results().map(block -> unindented(block.group(1))))
        .as("the examples in %s", page)
        .allMatch(SOURCES::contains, "are consecutive lines of a source file");
  }

  @Test
  void everyBlockOfTheRecipesIsPartOfTheirModule() {
    Path module = ROOT.resolve("examples/recipes");
    String pom = unindented(read(module.resolve("pom.xml")));
    List<String> sources = files(module.resolve("src"), "").map(file -> "\n" + read(file)).toList();

    // Only XML may be indented differently, since indentation changes what YAML means.
    assertThat(ANY_BLOCK.matcher(read(ROOT.resolve("docs/recipes.md"))).results())
        .map(block -> block.group(1))
        .isNotEmpty()
        .allMatch(
            block ->
                pom.contains(unindented(block))
                    || sources.stream().anyMatch(source -> source.contains("\n" + block)),
            "are consecutive lines of a file in " + module);
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsSomewhere(Path page) {
    LINK.matcher(read(page))
        .results()
        .forEach(
            link -> {
              Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
              assertThat(target).as("a link in %s", page).exists();
              if (link.group(2) != null) {
                assertThat(anchorsIn(target)).as("a link in %s", page).contains(link.group(2));
              }
            });
  }

  private static List<String> anchorsIn(Path page) {
    return read(page)
        .lines()
        .filter(line -> line.startsWith("#"))
        .map(
            line -> line.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static String unindented(String text) {
    return text.lines().map(String::strip).collect(joining("\n", "\n", "\n"));
  }

  /** Leaves out the folders that other modules' builds are writing to. */
  private static Stream<Path> files(Path folder, String ending) {
    try (Stream<Path> children = Files.list(folder)) {
      return children
          .filter(child -> !child.endsWith("target") && !child.endsWith(".git"))
          .flatMap(child -> Files.isDirectory(child) ? files(child, ending) : Stream.of(child))
          .filter(file -> file.toString().endsWith(ending))
          .toList()
          .stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
