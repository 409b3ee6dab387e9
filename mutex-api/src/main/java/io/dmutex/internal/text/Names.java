package io.dmutex.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rules for lock names and labels, and a safe way to show them. */
public final class Names {
  private static final int MAX_NAMES = 1000;

  /** The order in which every client takes several names. */
  public static final Comparator<String> UTF8_ORDER =
      Comparator.comparing(name -> name.getBytes(UTF_8), Arrays::compareUnsigned);

  private static final int MAX_NAME_BYTES = 512;
  private static final int MAX_LABEL_BYTES = 256;
  private static final int MAX_NAMES_SHOWN = 5;

  private Names() {}

  /** Returns the name, or throws if it is none. */
  public static String checkName(@Nullable String name) {
    if (name != null && name.isEmpty()) {
      throw new IllegalArgumentException("A lock name must not be empty");
    }
    return checkText("A lock name", name, MAX_NAME_BYTES);
  }

  /** Returns the start of a name, or throws if no name can start so. */
  public static String checkPrefix(@Nullable String prefix) {
    return checkText("A prefix", prefix, MAX_NAME_BYTES);
  }

  /** Returns the label, or throws if it is none. */
  public static String checkLabel(@Nullable String label) {
    return checkText("A label", label, MAX_LABEL_BYTES);
  }

  /** Says who holds or waits, for a message. A thread or label that is empty is left out. */
  public static String describeProcess(String host, long pid, String thread, String label) {
    return "host "
        + quote(host)
        + ", pid "
        + pid
        + (thread.isEmpty() ? "" : ", thread " + quote(thread))
        + (label.isEmpty() ? "" : ", label " + quote(label));
  }

  /** Checks the names, drops duplicates and sorts the rest. */
  public static List<String> inLockOrder(Collection<String> names) {
    if (names.isEmpty()) {
      throw new IllegalArgumentException("allOf needs at least one lock name");
    }
    List<String> distinct =
        names.stream()
            .map(Names::checkName)
            .distinct()
            .limit(MAX_NAMES + 1)
            .sorted(UTF8_ORDER)
            .toList();
    if (distinct.size() > MAX_NAMES) {
      throw new IllegalArgumentException(
          "allOf takes at most " + MAX_NAMES + " names, since each costs a round trip");
    }
    return distinct;
  }

  /** Names one lock or several in a message. */
  public static String describe(List<String> names) {
    String shown = names.stream().limit(MAX_NAMES_SHOWN).map(Names::quote).collect(joining(", "));
    int more = names.size() - MAX_NAMES_SHOWN;
    return (names.size() == 1 ? "lock " : "locks ")
        + shown
        + (more > 0 ? " and " + more + " more" : "");
  }

  /** Quotes text so that it cannot forge a log line or steer a terminal. */
  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (Character.getType(c)) {
        case Character.CONTROL,
            Character.FORMAT,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR ->
            quoted.append("\\u%04x".formatted((int) c));
        default -> quoted.append(c == '"' || c == '\\' ? "\\" : "").append(c);
      }
    }
    return quoted.append('"').toString();
  }

  private static String checkText(String what, @Nullable String text, int maxBytes) {
    if (text == null) {
      throw new IllegalArgumentException(what + " must not be null");
    }
    int bytes = 0;
    for (int i = 0; i < text.length() && bytes <= maxBytes; ) {
      int c = text.codePointAt(i);
      if (Character.getType(c) == Character.SURROGATE) {
        throw new IllegalArgumentException(
            what + " must be well-formed Unicode, but has an unpaired surrogate at index " + i);
      }
      bytes += c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
      i += Character.charCount(c);
    }
    if (bytes > maxBytes) {
      throw new IllegalArgumentException(
          "%s must be at most %d bytes in UTF-8, but this one of %d characters is longer"
              .formatted(what, maxBytes, text.length()));
    }
    return text;
  }
}
