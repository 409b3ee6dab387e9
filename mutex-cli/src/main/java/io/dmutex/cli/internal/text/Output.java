package io.dmutex.cli.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;

/** Standard output and error, in UTF-8 as lock names are, whatever the locale. */
public final class Output {
  /** Standard output. */
  public static final PrintWriter OUT = open(FileDescriptor.out);

  private static final PrintWriter ERR = open(FileDescriptor.err);

  private Output() {}

  /** Writes exactly one line on standard error. */
  public static void error(String message) {
    ERR.println("dmutex: " + escape(message));
  }

  /** Writes the characters that could forge a line or steer a terminal as JSON would. */
  public static String escape(String text) {
    StringBuilder escaped = new StringBuilder();
    text.codePoints()
        .forEach(
            c -> {
              if (isInvisible(c)) {
                for (char unit : Character.toChars(c)) {
                  escaped.append("\\u%04x".formatted((int) unit));
                }
              } else {
                escaped.appendCodePoint(c);
              }
            });
    return escaped.toString();
  }

  private static boolean isInvisible(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> false;
    };
  }

  private static PrintWriter open(FileDescriptor descriptor) {
    return new PrintWriter(new FileOutputStream(descriptor), /* autoFlush= */ true, UTF_8);
  }
}
