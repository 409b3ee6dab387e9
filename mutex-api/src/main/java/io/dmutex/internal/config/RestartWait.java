package io.dmutex.internal.config;

import io.dmutex.internal.text.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long a store that may have forgotten its locks grants nothing: until every hold that it may
 * have forgotten has run out. Each backend supplies the evidence, and this class the length.
 *
 * @param configured the {@code restart-wait} option, or null to go by the leases
 */
public record RestartWait(@Nullable Duration configured) {
  /** The option's name, in a URI and in messages. */
  public static final String OPTION = "restart-wait";

  /** Goes by the leases. */
  public static final RestartWait DEFAULT = new RestartWait(null);

  private static final Duration MAX = Duration.ofHours(24);

  /** Time for the clients that knew an earlier server to find this one and report it. */
  private static final Duration FIRST_USE = Duration.ofSeconds(1);

  /** Checks the limits. */
  public RestartWait {
    if (configured != null && (configured.isNegative() || configured.compareTo(MAX) > 0)) {
      throw new IllegalArgumentException(
          "%s must be between 0s and %s, not %s"
              .formatted(OPTION, Durations.format(MAX), Durations.format(configured)));
    }
  }

  /**
   * Returns the whole wait, counted from when the store may have lost its data.
   *
   * @param longestLease of those that the client or the store knows of
   */
  public Duration full(Duration longestLease) {
    return configured != null ? configured : longestLease;
  }

  /**
   * Returns the wait for a store that has no record of earlier use and is probably new: it is on
   * loopback, or has been running for longer than a lease. A client that knew the store before it
   * was emptied raises the wait to {@link #full}.
   */
  public Duration onFirstUse(Duration lease) {
    return configured == null && lease.compareTo(FIRST_USE) > 0 ? FIRST_USE : full(lease);
  }
}
