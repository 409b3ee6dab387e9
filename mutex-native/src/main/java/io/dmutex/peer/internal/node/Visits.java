package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.spi.Holder;
import java.util.List;

/**
 * What a guest and a member say to each other. A <em>visit</em> is one guest's stay with one
 * member, its host. It outlives connections, and everything the guest has there ends with it.
 */
public final class Visits {
  /** In place of a visit's id. */
  public static final long NO_VISIT = 0;

  /** A guest's heartbeat. With {@link #NO_VISIT}, it asks for a visit. */
  public record Ping(long visit, long sentAt) implements Message {}

  /** Begins a visit, with its first heartbeat's answer. */
  public record Welcome(Pong pong) implements Message {}

  /**
   * Answers a heartbeat.
   *
   * @param standingLeft the nanoseconds that are left of the host's standing
   * @param view the host's {@link Node#grantingView}
   */
  public record Pong(long visit, long sentAt, long standingLeft, List<Integer> view)
      implements Message {}

  /** Turns down a request for a visit, or says that a visit will not be extended. */
  public record Dismiss(long visit, String reason) implements Message {}

  /** From a guest: none of this visit's holds is valid any more. */
  public record Farewell(long visit) implements Message {}

  // The rest travel on the visit's link. A claim's number is the guest's own.

  /** From a guest: ask for this lock on my behalf. */
  public record Acquire(
      long claim, String name, String holdId, Holder holder, boolean waits, boolean hurried)
      implements Message {}

  /** From a guest: withdraw or release. */
  public record End(long claim) implements Message {}

  /** From the host, about one claim. */
  public record News(long claim, Kind kind, long token, String reason) implements Message {}

  /** What has become of a claim. The order is part of the wire format. */
  public enum Kind {
    QUEUED,
    GRANTED,
    BUSY,
    LOST,
    STALLED,
    REFUSED,
    ENDED
  }

  private Visits() {}
}
