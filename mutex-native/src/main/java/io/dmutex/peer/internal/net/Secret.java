package io.dmutex.peer.internal.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.peer.internal.wire.Handshakes.Hello;
import io.dmutex.peer.internal.wire.Handshakes.Terms;
import io.dmutex.peer.internal.wire.Wire;
import io.dmutex.spi.MutexUri;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The group's shared secret, perhaps none, and proofs of it that do not give it away. */
final class Secret {
  private static final String ALGORITHM = "HmacSHA256";

  private final SecretKeySpec key;
  private final boolean set;

  Secret(String text) {
    key = new SecretKeySpec(("dmutex:" + text).getBytes(UTF_8), ALGORITHM);
    set = !text.isEmpty();
  }

  static Secret fromUri(MutexUri uri) {
    // An unset variable in a template must not open the group to everyone.
    if (uri.option("secret").filter(String::isEmpty).isPresent()) {
      throw new IllegalArgumentException("The secret is empty");
    }
    return new Secret(uri.secret("secret").orElse(""));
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
}
