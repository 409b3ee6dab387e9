package io.dmutex.peer.internal.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.peer.internal.wire.Handshakes.Proof;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A shared secret, perhaps none, and proofs of it that do not give it away. */
final class Secret {
  private static final String ALGORITHM = "HmacSHA256";

  /**
   * One direction of one connection. Every signature and key depends on it, so that none is of use
   * on another connection, or when sent back.
   */
  record Direction(boolean fromClient, String receiversChallenge, String sendersChallenge) {
    Direction reversed() {
      return new Direction(!fromClient, sendersChallenge, receiversChallenge);
    }
  }

  private final byte[] key;
  private final boolean set;

  Secret(String text) {
    key = ("dmutex:" + text).getBytes(UTF_8);
    set = !text.isEmpty();
  }

  /** Signs the bytes of a Hello that goes in that direction. */
  String sign(Direction direction, byte[] hello) {
    return HexFormat.of().formatHex(start("proof", direction).doFinal(hello));
  }

  boolean signed(Direction direction, byte[] hello, Proof proof) {
    byte[] expected = sign(direction, hello).getBytes(UTF_8);
    return proof.signatures().stream()
        .anyMatch(signature -> MessageDigest.isEqual(expected, signature.getBytes(UTF_8)));
  }

  /** Returns what signs or checks the frames that go in that direction after the handshake. */
  FrameAuthenticator authenticator(Direction direction) {
    return new FrameAuthenticator(set ? newMac(start("frames", direction).doFinal()) : null);
  }

  private Mac start(String purpose, Direction direction) {
    Mac mac = newMac(key);
    String sender = direction.fromClient ? "dialled" : "accepted";
    for (String part :
        List.of(purpose, sender, direction.receiversChallenge, direction.sendersChallenge)) {
      byte[] bytes = part.getBytes(UTF_8);
      mac.update((byte) bytes.length); // A challenge has at most 64 bytes.
      mac.update(bytes);
    }
    return mac;
  }

  private static Mac newMac(byte[] key) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(key, ALGORITHM));
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every Java platform has " + ALGORITHM, e);
    }
  }
}
