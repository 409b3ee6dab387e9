package io.dmutex.spi;

import io.dmutex.Hold;
import java.util.List;

/**
 * One name of a hold, as its backend knows it. A backend needs this to check a hold in its store.
 *
 * @param id that of the {@link LockRequest}
 */
public record Grant(Backend backend, String name, String id, long token) {
  /** Implemented by every {@link Hold} of this library's. */
  public interface Source {
    /** Returns a grant for each of the hold's names. */
    List<Grant> grants();
  }

  /** Returns a grant for each of the hold's names; none for a mock or a decorator. */
  public static List<Grant> of(Hold hold) {
    return hold instanceof Source source ? source.grants() : List.of();
  }
}
