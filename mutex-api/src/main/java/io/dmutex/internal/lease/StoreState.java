package io.dmutex.internal.lease;

import io.dmutex.spi.RestartWaitException;
import org.jspecify.annotations.Nullable;

/** What a store said of itself with an answer. */
public interface StoreState {
  /** Returns the store's restart wait, or null if that is over by now. */
  @Nullable RestartWaitException restartWait();

  /** Returns the fencing token for a token that the store has drawn, by adding its floor. */
  long fencingToken(long drawn);
}
