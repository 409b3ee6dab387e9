package io.dmutex.comparison.results;

import io.dmutex.comparison.subject.Subject;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a subject fared in one trial of one fault. Times count from the fault.
 *
 * @param grantSeconds when a client was next granted the lock; absent if none was in four leases
 * @param toldSeconds when a holder that was cut off was told; absent if it was not
 * @param downSeconds how long a killed server took to start again; absent if it stayed dead
 */
public record Failure(
    Subject subject,
    Fault fault,
    @Nullable Double grantSeconds,
    @Nullable Double toldSeconds,
    @Nullable Double downSeconds) {
  /** What went wrong. */
  public enum Fault {
    DEAD_HOLDER,
    DEAD_SERVER,
    CUT_OFF_HOLDER;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** Tells whether the holder knew of its loss before anyone else was granted the lock. */
  public boolean wasToldFirst() {
    return toldSeconds != null && (grantSeconds == null || toldSeconds < grantSeconds);
  }
}
