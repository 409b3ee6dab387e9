package io.dmutex.peer.internal.node;

import io.dmutex.spi.Attempt;

/** Why the group is not granting, in words for the user. */
public final class Trouble extends Exception {
  private static final long serialVersionUID = 1L;

  /** Adds what the network knows, such as who refused a connection and why, to a symptom. */
  @FunctionalInterface
  public interface Diagnosis {
    /** Explains the symptom. */
    Trouble explain(String symptom);
  }

  private final boolean lasting;

  /** Describes trouble that is {@code lasting} if waiting will not cure it. */
  public Trouble(String message, boolean lasting) {
    super(message, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.lasting = lasting;
  }

  /** Tells whether waiting will not cure it. */
  public boolean isLasting() {
    return lasting;
  }

  void reportTo(Attempt attempt) {
    if (lasting) {
      attempt.refused(this);
    } else {
      attempt.unreachable(this);
    }
  }
}
