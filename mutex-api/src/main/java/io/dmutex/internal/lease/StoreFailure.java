package io.dmutex.internal.lease;

import java.util.Objects;

/** Why a request got no useful answer, in words that are fit for a user and hold no secret. */
public class StoreFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** What a failure means for the next try. */
  public enum Kind {
    /** Waiting will not help: a wrong password, a denied command, a bad certificate. */
    DENIED,
    /** The request did not run, and this may pass: no connection, a full or read-only server. */
    REFUSED,
    /** The request will run soon, as when its keys are moving between servers. */
    POSTPONED,
    /** No answer came. */
    UNANSWERED
  }

  private final Kind kind;

  /** Describes a failure. It has no stack trace, since it is only ever a cause. */
  public StoreFailure(Kind kind, String message) {
    super(message, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.kind = kind;
  }

  /** Returns what this means for the next try. */
  public final Kind kind() {
    return kind;
  }

  /**
   * Tells whether to stop trying.
   *
   * @param waits whether the caller rides out outages
   * @param failures how often in a row its request has failed, this time included
   */
  public final boolean isFinal(boolean waits, int failures) {
    // The first refusal may come from a connection or a primary that was already out of date.
    return kind == Kind.DENIED || (!waits && kind == Kind.REFUSED && failures > 1);
  }

  @Override
  public final String getMessage() {
    return Objects.requireNonNull(super.getMessage());
  }
}
