package io.dmutex;

import org.jspecify.annotations.Nullable;

/** A lock could not be had or kept. The subclass says why. */
public abstract class MutexException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  MutexException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
