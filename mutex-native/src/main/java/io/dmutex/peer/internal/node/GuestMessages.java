package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.spi.LockRequest;
import java.util.List;

/**
 * What a guest and a member say to each other. A <em>session</em> is between one guest and one
 * member, its host. It outlives connections, and everything the guest has there ends with it.
 */
public final class GuestMessages {
  /** In place of a session's id. */
  public static final long NO_SESSION = 0;

  /** A guest's heartbeat. With {@link #NO_SESSION}, it asks for a session. */
  public record Ping(long session, long sentAt) implements Message {}

  /** Begins a session, with its first heartbeat's answer. */
  public record Welcome(Pong pong) implements Message {}

  /**
   * Answers a heartbeat.
   *
   * @param leaseLeft the nanoseconds that are left of the host's quorum lease
   * @param view the host's {@link Node#grantingView}
   */
  public record Pong(long session, long sentAt, long leaseLeft, List<Integer> view)
      implements Message {}

  /** Turns down a request for a session, or says that a session will not be extended. */
  public record Dismiss(long session, String reason) implements Message {}

  /** From a guest: none of this session's holds is valid any more. */
  public record EndSession(long session) implements Message {}

  // The rest travel on the session's link. A claim's number is the guest's own.

  /** From a guest: ask for this lock on my behalf. The request's maximum wait is not sent. */
  public record Acquire(long claim, LockRequest request, boolean hurried) implements Message {}

  /** From a guest, after {@link Kind#OFFERED}: it is alive, so record the minimum hold. */
  public record Accept(long claim) implements Message {}

  /** From a guest: withdraw or release. */
  public record End(long claim, boolean keepsMinHold) implements Message {}

  /** From the host, about one claim. */
  public record Update(long claim, Kind kind, long token, String reason) implements Message {}

  /** What has become of a claim. The order is part of the wire format. */
  public enum Kind {
    QUEUED,
    GRANTED,
    BUSY,
    LOST,
    STALLED,
    REFUSED,
    ENDED,
    /** The lock is reserved for a claim with a minimum hold. */
    OFFERED
  }

  private GuestMessages() {}
}
