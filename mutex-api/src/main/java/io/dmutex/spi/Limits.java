package io.dmutex.spi;

/**
 * The one rule behind exclusive holds, shared holds and permits.
 *
 * <p>Each request has a <em>limit</em>: how many may hold the name at once, itself included. The
 * head of the queue is granted when, with it, the holders number no more than its own limit and
 * that of each present holder. So no count is stored, a writer does not starve, and the smaller
 * count wins while two deployments disagree.
 */
public final class Limits {
  /** The limit of an ordinary hold. */
  public static final int EXCLUSIVE = 1;

  /** The largest limit of a permit. */
  public static final int MAX_PERMITS = 10_000;

  /** The limit of a shared hold: none. */
  public static final int SHARED = Integer.MAX_VALUE;

  private Limits() {}

  /**
   * Tells whether there is room for one more holder.
   *
   * @param leastLimit the least limit among the present holders; {@link #SHARED} if there are none
   */
  public static boolean admits(int limit, int holders, int leastLimit) {
    return holders < Math.min(limit, leastLimit);
  }

  /** Tells whether the limit is that of a permit, which needs the holders to be counted. */
  public static boolean isPermit(int limit) {
    return limit != EXCLUSIVE && limit != SHARED;
  }
}
