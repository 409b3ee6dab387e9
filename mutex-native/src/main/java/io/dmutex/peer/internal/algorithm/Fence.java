package io.dmutex.peer.internal.algorithm;

/**
 * The highest fencing token that a member knows of. There is one for all names, so that an idle
 * name needs no state.
 */
public final class Fence {
  private long highest;

  /** Returns the highest token so far. */
  public long highest() {
    return highest;
  }

  /** Learns of a token. */
  public void observe(long token) {
    highest = Math.max(highest, token);
  }

  /** Issues a token. */
  public long next() {
    return ++highest;
  }
}
