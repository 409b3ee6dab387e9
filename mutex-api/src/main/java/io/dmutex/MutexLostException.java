package io.dmutex;

/** A hold ended while its holder still relied on it. Someone else may have the lock by now. */
public final class MutexLostException extends MutexException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception. */
  public MutexLostException(String message) {
    super(message, null);
  }
}
