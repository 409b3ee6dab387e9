package io.dmutex.comparison.faults.worker;

import java.util.Locale;

/** A way to break a lock on purpose, so that the checker can be seen to catch it. */
public enum Defect {
  /** Calls itself valid until it is closed, as a lock does that only looks at a local map. */
  NEVER_DOUBTS,
  /** Keeps its readers under another name than its writers. */
  HIDES_READERS_FROM_WRITERS,
  /** Lets in one more holder than a semaphore has permits. */
  MISCOUNTS_PERMITS,
  /** Never calls a loss listener. */
  KEEPS_QUIET,
  /** Numbers its grants within each process. */
  COUNTS_ALONE,
  /** Gives a shared hold a token above that of any writer, earlier or later. */
  GIVES_READERS_THE_LARGEST_TOKEN,
  /** Gives every grant the same token, so that the store cannot refuse a stale holder. */
  REPEATS_ITS_TOKEN,
  /** Does not tell the backend of a minimum hold. */
  DROPS_THE_MINIMUM,
  /** Goes on renewing a hold after it was closed. */
  FORGETS_TO_RELEASE,
  /** Takes twenty times the lease that it was given. */
  STRETCHES_THE_LEASE,
  /** Stays unavailable once it has lost a hold. */
  NEVER_RECONNECTS,
  /** Gives a hold up after a fixed time, as a lock does that has no renewal. */
  NEVER_RENEWS,
  /** Ignores the caller's time limit. */
  WAITS_FOR_EVER,
  /** Reports a loss with the wrong exception. */
  THROWS_ON_LOSS;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
