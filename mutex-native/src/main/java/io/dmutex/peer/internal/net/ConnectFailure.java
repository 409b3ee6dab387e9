package io.dmutex.peer.internal.net;

import io.dmutex.peer.internal.view.GroupConfig;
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
record ConnectFailure(String text, boolean lasting) {
  static ConnectFailure temporary(String text) {
    return new ConnectFailure(text, /* lasting= */ false);
  }

  static ConnectFailure lasting(String text) {
    return new ConnectFailure(text, /* lasting= */ true);
  }

  static ConnectFailure of(Throwable thrown) {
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
      return temporary("has a host name that does not resolve");
    }
    return temporary(
        "cannot be reached: " + Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
  }

  /** Returns how a peer's configuration differs from this process's, if that matters. */
  static @Nullable ConnectFailure ofMismatch(GroupConfig ours, GroupConfig theirs) {
    String difference = ours.difference(theirs);
    if (difference != null) {
      return lasting(difference);
    }
    return ours.isMember() && theirs.slot() == ours.slot()
        ? lasting("has the same self as this member")
        : null;
  }
}
