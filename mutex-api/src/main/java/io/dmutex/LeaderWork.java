package io.dmutex;

/** What a leader does during one term; see {@link Mutex#lead}. */
@FunctionalInterface
public interface LeaderWork {
  /**
   * Works until the thread is interrupted. Returning or throwing ends the term.
   *
   * @param hold the term's hold, whose fencing token is the term's number. It cannot be closed.
   */
  void run(Hold hold) throws Exception;
}
