package io.dmutex;

import org.jspecify.annotations.Nullable;

/** The backend did not answer, or refused the request. Whether the lock is free is unknown. */
public final class MutexUnavailableException extends MutexException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception. */
  public MutexUnavailableException(String message) {
    super(message, null);
  }

  /** Creates the exception with the failure behind it. */
  public MutexUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
