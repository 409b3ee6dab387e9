package io.dmutex.peer.internal.sim;

/** A promise was broken in a simulation. */
public final class Violation extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Says which, and by whom. */
  public Violation(String message) {
    super(message);
  }
}
