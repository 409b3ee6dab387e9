package io.dmutex;

/**
 * One candidate in an election, from {@link Mutex#lead}. It stands again after each term, until it
 * or its client is closed. Any thread may use it, also the work's own.
 *
 * <p>Do not implement this interface: it may gain methods.
 */
public interface Leadership extends AutoCloseable {
  /** Tells, without I/O, whether a term is under way that has been neither lost nor given up. */
  boolean isLeader();

  /**
   * Ends the present term, if there is one, and returns at once. The work is interrupted. When it
   * has returned, the lock is released and this candidate queues again behind the others.
   */
  void resign();

  /**
   * Stops standing. If a term is under way, this interrupts the work, waits for it to return
   * however long that takes, and releases the lock. On the work's own thread it does not wait. An
   * interrupt of the caller does not end the wait, and stays set.
   */
  @Override
  void close();
}
