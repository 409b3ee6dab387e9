package io.dmutex.peer.internal.wire;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.spi.Address;
import java.time.Duration;
import java.util.List;

/** What the two ends of a new connection say before anything else. */
public final class Handshakes {
  /** A guest's slot. */
  public static final int GUEST = -1;

  /**
   * Sent by both ends at once. Every version of the format begins it with the same mark and then
   * its number.
   *
   * @param challenge random text for the other end to sign; empty if the version is another
   */
  public record Greeting(int version, String challenge) implements Message {}

  /**
   * What a process was configured with.
   *
   * @param members the list, in order of slots; a guest sends none
   * @param slot its own, or {@link #GUEST}
   */
  public record Terms(Scheme scheme, Duration lease, List<Address> members, int slot) {}

  /** Sent by the end that dialled, and answered in kind if its proof of the secret holds. */
  public record Hello(Terms terms, String proof) implements Message {}

  /** In place of an answer. It has no text, since its sender has proved nothing. */
  public record Refusal(Reason reason) implements Message {}

  /** Why a connection is refused. The order is part of the wire format. */
  public enum Reason {
    WRONG_SECRET,
    TOO_MANY_GUESTS
  }

  private Handshakes() {}
}
