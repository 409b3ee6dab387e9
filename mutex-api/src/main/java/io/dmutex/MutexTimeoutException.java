package io.dmutex;

/**
 * The wait ended while someone else had the lock. The backend was answering. The message names the
 * holder, if that could be found out at once.
 */
public final class MutexTimeoutException extends MutexException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception. */
  public MutexTimeoutException(String message) {
    super(message, null);
  }
}
