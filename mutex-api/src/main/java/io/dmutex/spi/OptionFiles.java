package io.dmutex.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the small text files that a URI's options name. */
public final class OptionFiles {
  private static final int LARGEST = 1 << 20;

  private OptionFiles() {}

  /** Returns the text of the file, or throws {@link IllegalArgumentException} with the cause. */
  public static String read(String option, String file) {
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      byte[] bytes = in.readNBytes(LARGEST + 1);
      if (bytes.length > LARGEST) {
        throw new IllegalArgumentException("The " + option + " is larger than 1 MiB: " + file);
      }
      // Strictly, since a secret with its odd bytes replaced is another, and a weaker, secret.
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      // Some editors begin a file with a byte order mark.
      return text.replaceFirst("^\\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException("The " + option + " is not UTF-8 text: " + file, e);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "The " + option + " cannot be read: " + file + " (" + e + ")", e);
    }
  }
}
