package io.dmutex.cli.internal.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * An argument or a variable's value as the system has it: bytes, which need not be text.
 *
 * @param bytes one character for each byte
 */
public record Word(String bytes) {
  /** Returns the word that spells the text in UTF-8. */
  public static Word of(String text) {
    return new Word(new String(text.getBytes(UTF_8), ISO_8859_1));
  }

  /** Reads the bytes as UTF-8, with U+FFFD for any that are not. */
  public String text() {
    return new String(bytes.getBytes(ISO_8859_1), UTF_8);
  }

  /** Tells whether {@link #text} loses nothing. */
  public boolean isUtf8() {
    return equals(of(text()));
  }

  /** Tells whether every locale reads the word alike. */
  public boolean isAscii() {
    return isAscii(bytes);
  }

  static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= 0x80) {
        return false;
      }
    }
    return true;
  }
}
