package io.dmutex.cli.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;

/** Standard output and error, in UTF-8 as lock names are, whatever the locale. */
public final class Output {
  private static volatile PrintWriter out = open(FileDescriptor.out);
  private static volatile PrintWriter err = open(FileDescriptor.err);

  private Output() {}

  /** Returns standard output. */
  public static PrintWriter out() {
    return out;
  }

  /** Writes to these from now on. */
  public static void moveTo(FileDescriptor newOut, FileDescriptor newErr) {
    out = open(newOut);
    err = open(newErr);
  }

  /** Writes exactly one line on standard error. */
  public static void error(String message) {
    err.println("dmutex: " + escape(message));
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
