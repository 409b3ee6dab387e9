package io.dmutex.peer.internal.node;

import java.util.HexFormat;

/**
 * An operator's question.
 *
 * @param name a lock's name or, to list, the start of some
 * @param limit the most statuses wanted
 * @param holdId the hold to break
 */
public record Query(Kind kind, String name, int limit, String holdId) {
  /** What is asked. The order is part of the wire format. */
  public enum Kind {
    INSPECT,
    LIST,
    BREAK,
    HOLDERS,
    WAITERS
  }

  /** Asks who holds a name. */
  public static Query inspect(String name) {
    return new Query(Kind.INSPECT, name, 1, "");
  }

  /** Asks for every holder of a name, each in a status of its own, and for its waiters. */
  public static Query holders(String name) {
    return new Query(Kind.HOLDERS, name, Integer.MAX_VALUE, "");
  }

  /** Asks for those who have waited longest for a name, each in a status of its own. */
  public static Query waiters(String name, int limit) {
    return new Query(Kind.WAITERS, name, limit, "");
  }

  /** Asks who holds the names that start with a prefix. */
  public static Query list(String prefix, int limit) {
    return new Query(Kind.LIST, prefix, limit, "");
  }

  /** Asks to break a hold. The answer shows that hold, if it was broken. */
  public static Query breakHold(String name, String holdId) {
    return new Query(Kind.BREAK, name, 1, holdId);
  }

  /** Returns what the statuses that are merged into one part of the answer have in common. */
  String keyOf(LockStatus status) {
    Grant grant = status.grant();
    if (kind == Kind.WAITERS && grant != null) {
      // Parts are sorted by this key. Hex digits of a fixed length sort as their numbers do.
      return HexFormat.of().toHexDigits(grant.sinceMicros()) + grant.request().id();
    }
    if (kind != Kind.HOLDERS) {
      return status.name();
    }
    return grant == null ? "" : grant.request().id();
  }
}
