package io.dmutex.peer.internal.net;

import io.dmutex.peer.internal.wire.Handshakes.Terms;
import io.dmutex.spi.Durations;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import java.net.UnknownHostException;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Why there is no connection to a peer.
 *
 * @param text a clause that follows the peer's address
 * @param lasting whether it takes a change of configuration to cure it
 */
record Failure(String text, boolean lasting) {
  static Failure passing(String text) {
    return new Failure(text, /* lasting= */ false);
  }

  static Failure lasting(String text) {
    return new Failure(text, /* lasting= */ true);
  }

  static Failure of(Throwable thrown) {
    Throwable cause =
        thrown instanceof DecoderException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    if (cause instanceof NotSslRecordException) {
      return lasting("does not use TLS");
    } else if (cause instanceof SSLException) {
      return lasting("failed the TLS handshake: " + cause.getMessage());
    } else if (cause instanceof DecoderException) {
      return lasting("is not a dmutex member, or needs TLS");
    } else if (cause instanceof UnknownHostException) {
      return passing("has a host name that does not resolve");
    }
    return passing(
        "cannot be reached: " + Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
  }

  /** Returns how a peer's configuration differs from this process's, if that matters. */
  static @Nullable Failure ofMismatch(Terms ours, Terms theirs) {
    if (theirs.scheme() != ours.scheme()) {
      return lasting("runs the algorithm %s, not %s".formatted(theirs.scheme(), ours.scheme()));
    }
    if (!theirs.lease().equals(ours.lease())) {
      return lasting(
          "has lease=%s, not %s"
              .formatted(Durations.format(theirs.lease()), Durations.format(ours.lease())));
    }
    boolean bothMembers = !ours.members().isEmpty() && !theirs.members().isEmpty();
    if (bothMembers && !theirs.members().equals(ours.members())) {
      return lasting(
          "has the list %s, not %s"
              .formatted(
                  PeerSettings.format(theirs.members()), PeerSettings.format(ours.members())));
    }
    return bothMembers && theirs.slot() == ours.slot()
        ? lasting("has the same self as this member")
        : null;
  }
}
