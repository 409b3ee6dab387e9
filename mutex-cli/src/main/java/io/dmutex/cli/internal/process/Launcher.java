package io.dmutex.cli.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.cli.internal.text.Word;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Starts a command with exactly the given bytes as its arguments and added variables. Java encodes
 * both by the locale, and writes '?' for what that lacks. Such a command is instead spelled in
 * ASCII for a shell, which restores the bytes and replaces itself with it.
 */
public final class Launcher {
  /** Five times this stays below Linux's limit of 128 KiB for one argument. */
  private static final int PIECE_BYTES = 20_000;

  private Launcher() {}

  /** Starts the command with our standard input, output and error. */
  public static Process start(List<Word> command, Map<String, Word> variables) throws IOException {
    ProcessBuilder builder = new ProcessBuilder().inheritIO();
    if (canEncode(command) && canEncode(variables.values())) {
      variables.forEach((name, value) -> builder.environment().put(name, value.text()));
      return builder.command(command.stream().map(Word::text).toList()).start();
    }
    return builder.command(throughShell(command, variables)).start();
  }

  private static boolean canEncode(Collection<Word> words) {
    // Which of the two applies depends on the Java version.
    boolean utf8 =
        Charset.defaultCharset().equals(UTF_8)
            && UTF_8.name().equals(System.getProperty("sun.jnu.encoding"));
    return words.stream().allMatch(word -> word.isAscii() || (utf8 && word.isUtf8()));
  }

  private static List<String> throughShell(List<Word> command, Map<String, Word> variables) {
    StringBuilder script = new StringBuilder();
    variables.forEach((name, value) -> script.append("export " + name + "=" + quote(value) + ";"));
    script.append("exec");
    command.forEach(word -> script.append(' ').append(quote(word)));

    List<String> shell =
        new ArrayList<>(List.of("/bin/sh", "-c", "eval \"$(printf %b \"$@\")\"", "dmutex"));
    for (int start = 0; start < script.length(); start += PIECE_BYTES) {
      shell.add(forPrintf(script.substring(start, Math.min(script.length(), start + PIECE_BYTES))));
    }
    return shell;
  }

  private static String quote(Word word) {
    return "'" + word.bytes().replace("'", "'\\''") + "'";
  }

  private static String forPrintf(String bytes) {
    StringBuilder ascii = new StringBuilder();
    for (int i = 0; i < bytes.length(); i++) {
      char c = bytes.charAt(i);
      if (c >= 0x80 || c == '\\') {
        ascii.append("\\0").append(Integer.toOctalString(c));
      } else {
        ascii.append(c);
      }
    }
    return ascii.toString();
  }
}
