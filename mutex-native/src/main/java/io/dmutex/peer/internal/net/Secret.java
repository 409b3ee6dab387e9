package io.dmutex.peer.internal.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.peer.internal.wire.Handshakes.Hello;
import io.dmutex.peer.internal.wire.Handshakes.Terms;
import io.dmutex.peer.internal.wire.Wire;
import io.dmutex.spi.MutexUri;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The group's shared secret, perhaps none, and proofs of it that do not give it away. */
final class Secret {
  private static final String ALGORITHM = "HmacSHA256";
  private static final int LONGEST_FILE = 4096;

  private final SecretKeySpec key;
  private final boolean set;

  Secret(String text) {
    key = new SecretKeySpec(("dmutex:" + text).getBytes(UTF_8), ALGORITHM);
    set = !text.isEmpty();
  }

  static Secret fromUri(MutexUri uri) {
    Optional<String> inline = uri.option("secret");
    Optional<String> file = uri.option("secret-file");
    if (inline.isPresent() && file.isPresent()) {
      throw new IllegalArgumentException("Give secret or secret-file, not both");
    }
    Optional<String> text = inline.or(() -> file.map(Secret::read));
    if (text.filter(String::isEmpty).isPresent()) {
      throw new IllegalArgumentException(
          (inline.isPresent() ? "secret" : "secret-file") + " is empty");
    }
    return new Secret(text.orElse(""));
  }

  boolean isSet() {
    return set;
  }

  /** Signs the terms, for one end of the one connection that the context describes. */
  Hello sign(Terms terms, String context) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      byte[] signature = mac.doFinal(Wire.bytesOf(new Hello(terms, context)));
      return new Hello(terms, HexFormat.of().formatHex(signature));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every Java platform has " + ALGORITHM, e);
    }
  }

  boolean signed(Hello hello, String context) {
    return MessageDigest.isEqual(
        sign(hello.terms(), context).proof().getBytes(UTF_8), hello.proof().getBytes(UTF_8));
  }

  private static String read(String file) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      bytes = in.readNBytes(LONGEST_FILE + 1);
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot read secret-file: " + e, e);
    }
    if (bytes.length > LONGEST_FILE) {
      throw new IllegalArgumentException("secret-file is longer than " + LONGEST_FILE + " bytes");
    }
    // Editors add a line end, and some a byte-order mark.
    return new String(bytes, UTF_8).replaceFirst("^\uFEFF", "").strip();
  }
}
