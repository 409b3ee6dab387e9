package io.dmutex.peer.internal.node;

/**
 * An operator's question.
 *
 * @param name a lock's name or, to list, the start of some
 * @param limit the most names wanted
 * @param holdId the hold to break
 */
public record Query(Kind kind, String name, int limit, String holdId) {
  /** What is asked. The order is part of the wire format. */
  public enum Kind {
    INSPECT,
    LIST,
    BREAK
  }

  /** Asks who holds a name. */
  public static Query inspect(String name) {
    return new Query(Kind.INSPECT, name, 1, "");
  }

  /** Asks who holds the names that start with a prefix. */
  public static Query list(String prefix, int limit) {
    return new Query(Kind.LIST, prefix, limit, "");
  }

  /** Asks to break a hold. The answer shows that hold, if it was broken. */
  public static Query breakHold(String name, String holdId) {
    return new Query(Kind.BREAK, name, 1, holdId);
  }
}
