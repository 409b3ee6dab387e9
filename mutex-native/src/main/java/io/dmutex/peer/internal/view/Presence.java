package io.dmutex.peer.internal.view;

/**
 * What a member says of itself in each handshake, for the sake of its {@link ForeignMembers}.
 *
 * @param number counts from 1 in each incarnation, so that one that arrives late is known as such
 * @param hasQuorumLease whether it or its guests may have holds, which can outlast its view
 * @param highestToken no token that its group has issued is higher, as far as it knows
 */
public record Presence(
    long incarnation, long number, Phase phase, boolean hasQuorumLease, long highestToken) {
  /** What a guest says. */
  public static final Presence NONE = new Presence(0, 0, Phase.OUT, /* hasQuorumLease= */ false, 0);

  /** How near a member is to granting. The order is part of the wire format. */
  public enum Phase {
    /** It is in no view. */
    OUT,
    /** It is in a view, and none has opened since it was out. */
    OPENING,
    /** It is in a view, and one has opened since it was out. */
    RUNNING
  }
}
