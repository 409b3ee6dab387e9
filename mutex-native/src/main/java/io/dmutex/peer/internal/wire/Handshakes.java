package io.dmutex.peer.internal.wire;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.Presence;
import java.util.List;

/** What the two ends of a new connection say before anything else. */
public final class Handshakes {
  /**
   * Sent by both ends at once. Every version of the format begins it with the same mark and then
   * its number.
   *
   * @param challenge random text for the other end to sign; empty if the version is another
   */
  public record Greeting(int version, String challenge) implements Message {}

  /** Sent by the end that dialled, and answered in kind if its {@link Proof} holds. */
  public record Hello(GroupConfig config, Presence presence) implements Message {}

  /**
   * Follows a {@link Hello}, and signs its bytes.
   *
   * @param signatures one for each secret that the sender has; it is enough that one is right
   */
  public record Proof(List<String> signatures) implements Message {}

  /** In place of an answer. It has no text, since its sender has proved nothing. */
  public record Refusal(Reason reason) implements Message {}

  /** Why a connection is refused. The order is part of the wire format. */
  public enum Reason {
    WRONG_SECRET,
    TOO_MANY_GUESTS
  }

  private Handshakes() {}
}
