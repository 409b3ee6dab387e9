package io.dmutex.spi;

import io.dmutex.internal.config.MutexUri;
import java.util.Set;

/** Opens backends for some URI schemes. Found by {@link java.util.ServiceLoader}. */
public interface BackendProvider {
  /** Returns the schemes it serves, in lower case. */
  Set<String> schemes();

  /**
   * Opens a backend without waiting for it to answer.
   *
   * @throws IllegalArgumentException if the URI is bad
   */
  Backend open(MutexUri uri);
}
