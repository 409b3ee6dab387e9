package io.dmutex.peer.internal.node;

import io.dmutex.spi.LockListener;

/** Why the group is not granting, in words for the user. */
public final class NotGrantingException extends Exception {
  private static final long serialVersionUID = 1L;

  /** Adds what the network knows, such as who refused a connection and why, to a symptom. */
  @FunctionalInterface
  public interface Diagnosis {
    /** Explains the symptom. */
    NotGrantingException explain(String symptom);
  }

  private final boolean lasting;

  /** Describes a cause that is {@code lasting} if waiting will not cure it. */
  public NotGrantingException(String message, boolean lasting) {
    super(message, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.lasting = lasting;
  }

  /** Tells whether waiting will not cure it. */
  public boolean isLasting() {
    return lasting;
  }

  void reportTo(LockListener listener) {
    if (lasting) {
      listener.refused(this);
    } else {
      listener.unreachable(this);
    }
  }
}
