package io.dmutex.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Names a thread so that an operator can find it in a thread dump. */
public final class ThreadNames {
  /** The most UTF-8 bytes in a name that is stored. */
  public static final int MAX_BYTES = 100;

  private static final String GAP = "...";
  private static final int END_BYTES = (MAX_BYTES - GAP.length()) / 2;

  private ThreadNames() {}

  /**
   * Returns the thread's name, or its id if it has none, as most virtual threads do. A long name
   * loses its middle, since pools number their threads at the end.
   */
  @SuppressWarnings("deprecation") // Java 17 has no threadId().
  public static String of(Thread thread) {
    String name = thread.getName();
    if (name.isEmpty()) {
      return "#" + thread.getId();
    }
    byte[] bytes = name.getBytes(UTF_8);
    if (bytes.length <= MAX_BYTES) {
      return name;
    }
    int headEnd = END_BYTES;
    while (isInsideCharacter(bytes[headEnd])) {
      headEnd--;
    }
    int tailStart = bytes.length - END_BYTES;
    while (isInsideCharacter(bytes[tailStart])) {
      tailStart++;
    }
    return new String(bytes, 0, headEnd, UTF_8)
        + GAP
        + new String(bytes, tailStart, bytes.length - tailStart, UTF_8);
  }

  private static boolean isInsideCharacter(byte next) {
    return (next & 0xC0) == 0x80;
  }
}
