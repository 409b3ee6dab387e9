package io.dmutex.cli.internal.text;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * What the user typed, byte for byte. The JVM decodes arguments and variables by the locale, and in
 * cron's it turns every byte above 127 into U+FFFD, which would make different names one lock. So
 * anything but ASCII is read again from the kernel.
 */
public final class Arguments {
  private Arguments() {}

  /** Recovers the arguments that the JVM gave to {@code main}. */
  public static List<Word> ofThisProcess(String[] decoded) {
    List<String> raw =
        Word.isAscii(String.join("", decoded))
            ? List.of()
            : NulSeparated.read(Path.of("/proc/self/cmdline"));
    Word[] words = new Word[decoded.length];
    for (int i = 0; i < decoded.length; i++) {
      int index = raw.size() - decoded.length + i;
      words[i] = recover(decoded[i], index < 0 ? "" : raw.get(index));
    }
    return Arrays.asList(words);
  }

  /** Returns an environment variable of this process. */
  public static Optional<Word> variable(String name) {
    String decoded = System.getenv(name);
    if (decoded == null || Word.isAscii(decoded)) {
      return Optional.ofNullable(decoded).map(Word::new);
    }
    String raw =
        NulSeparated.read(Path.of("/proc/self/environ")).stream()
            .filter(entry -> entry.startsWith(name + "="))
            .findFirst()
            .map(entry -> entry.substring(name.length() + 1))
            .orElse("");
    return Optional.of(recover(decoded, raw));
  }

  private static Word recover(String decoded, String raw) {
    if (!Word.isAscii(decoded) && !Word.isAscii(raw)) {
      return new Word(raw);
    }
    // Without the bytes, what the JVM could not decode must not pass for well-formed text.
    return new Word(Word.of(decoded).bytes().replace(Word.of("\ufffd").bytes(), "\u00ff"));
  }
}
