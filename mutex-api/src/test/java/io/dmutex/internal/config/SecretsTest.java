package io.dmutex.internal.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  private static final String WORD = "hunter2";

  /** Secrets as a generator makes them, pasted in without escapes. */
  @Provide
  Arbitrary<String> secrets() {
    return Arbitraries.of("/", "?", "@", ":", "&", "=", "%", "#", ",", " ", "[", "+")
        .list()
        .ofMaxSize(5)
        .map(marks -> WORD + String.join(WORD, marks) + WORD);
  }

  @Property(seed = "1", tries = 3_000)
  void noMessageShowsAnyPartOfASecret(@ForAll("secrets") String secret) {
    for (String form :
        List.of(
            "x://app:%s@h:1/0?lease=1s",
            "x://:%s@h", "x://%s@h", "x://h?secret=%s", "x://h?secret=%s&lease=1s")) {
      assertThat(allThatIsShown(form.formatted(secret)).toLowerCase(Locale.ROOT))
          .as(form)
          .doesNotContain(WORD);
    }
  }

  @Property(seed = "1", tries = 300)
  void aSecretInPlaceOfAPathIsNotShown(@ForAll("secrets") String secret) {
    for (String name : List.of("password", "secret", "ca", "cert", "key")) {
      for (String start : List.of("", "/", "%00")) {
        assertThat(allThatIsShown("x://h?" + name + "-file=" + start + secret))
            .contains("IllegalArgumentException")
            .doesNotContain(WORD);
      }
    }
  }

  @Test
  void aFileIsReadAnewAndItsLastSecretBridgesAGap(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("password"), "first");
    RotatingSecret password =
        MutexUri.parse("x://h?password-file=" + file).rotatingPassword().orElseThrow();
    Files.writeString(file, "second\n");
    assertThat(password.current()).isEqualTo("second");
    Files.writeString(file, "");
    assertThat(password.current()).isEqualTo("second");
    Files.delete(file);
    assertThat(password.current()).isEqualTo("second");
    Files.writeString(file, "third");
    assertThat(password.current()).isEqualTo("third");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x://app:hunter2",
        "x://:hunter2h:1",
        "app:hunter2@h",
        "x://h?lease=1s;secret=hunter2",
        "x://h?lease=1s?secret=hunter2",
        "x://h?secret:hunter2",
        "x://h?secret hunter2",
        "x://h&secret=hunter2",
        "x://h?secret=hunter2&secret=other"
      })
  void aTypingMistakeShowsNoSecret(String uri) {
    assertThat(allThatIsShown(uri)).contains("IllegalArgumentException").doesNotContain(WORD);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pä ss", "pä ss\n", "pä ss\r\n", "\uFEFFpä ss\r\n\r\n", " pä ss "})
  void aFileIsReadAsEditorsSaveIt(String content, @TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("my secret+1.txt"), content);
    MutexUri uri = MutexUri.parse("x://app@h?password-file=" + file + "&secret-file=" + file);
    assertThat(uri.user()).contains("app");
    assertThat(uri.password()).contains("pä ss");
    assertThat(uri.rotatingSecret("secret").map(RotatingSecret::current)).contains("pä ss");
  }

  @Test
  void aFileThatCannotServeIsRefusedWithTheCause(@TempDir Path folder) throws IOException {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> MutexUri.parse("x://h?secret-file=" + folder + "/none").rotatingSecret("secret"))
        .withMessageContaining("secret-file cannot be read: there is no such file in " + folder);
    assertRefused(folder, "cannot be read");
    assertRefused(Files.writeString(folder.resolve("blank"), "\n"), "is empty");
    assertRefused(Files.write(folder.resolve("huge"), new byte[(1 << 20) + 1]), "1 MiB");
    assertRefused(Files.writeString(folder.resolve("wide"), WORD, UTF_16), "not UTF-8 text");
  }

  @Test
  void aSecretGivenTwiceIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MutexUri.parse("x://app:pw@h?password-file=f").password())
        .withMessage("The URI has both a password and a password-file");
  }

  private static void assertRefused(Path file, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MutexUri.parse("x://h?secret-file=" + file).rotatingSecret("secret"))
        .withMessageContainingAll("secret-file", cause, file.toString());
  }

  /** Reads a URI as a backend would, and returns what could reach a log. */
  private static String allThatIsShown(String text) {
    try {
      MutexUri uri = MutexUri.parse(text);
      uri.allowOptions(
          "secret", "secret-file", "password-file", "ca-file", "cert-file", "key-file");
      uri.rotatingSecret("secret");
      TlsOptions.from(uri, null);
      uri.settings().timing();
      uri.password();
      return uri + " " + uri.addresses(1) + " " + uri.path();
    } catch (IllegalArgumentException e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      return trace.toString();
    }
  }
}
