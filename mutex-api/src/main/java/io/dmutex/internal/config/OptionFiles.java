package io.dmutex.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Reads the small text files that a URI's options name. A message shows a path only if there is
 * something at it, since any other may be a secret that was typed in its place.
 */
public final class OptionFiles {
  private static final int MAX_BYTES = 1 << 20;

  private OptionFiles() {}

  /** Returns the text of the file, or throws {@link IllegalArgumentException} with the cause. */
  public static String read(String option, String file) {
    requireExisting(option, file);
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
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

  /** Throws {@link IllegalArgumentException}, without the path, if nothing is at it. */
  static void requireExisting(String option, String path) {
    File file = new File(path);
    if (file.exists()) {
      return;
    }
    File folder = file.getParentFile();
    boolean known = folder != null && folder.getParent() != null && folder.isDirectory();
    throw new IllegalArgumentException(
        "The %s cannot be read: there is no such file%s, or no access to it"
                .formatted(option, known ? " in " + folder : "")
            + " (the path is not shown, in case it is a secret)");
  }
}
