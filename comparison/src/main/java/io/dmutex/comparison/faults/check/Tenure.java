package io.dmutex.comparison.faults.check;

import io.dmutex.comparison.faults.history.Event;

/** The life of one hold, put together from its events. */
final class Tenure {
  static final long NEVER = Long.MAX_VALUE;

  final Event.Granted grant;
  long seenValid = -1;
  long promised = -1;
  long told = NEVER;
  long released = NEVER;
  long killed = NEVER;
  boolean invalidWhenReleased;

  Tenure(Event.Granted grant) {
    this.grant = grant;
  }

  String worker() {
    return grant.ask().worker();
  }

  String lock() {
    return grant.ask().lock();
  }

  long asked() {
    return grant.ask().at();
  }

  long begin() {
    return grant.at();
  }

  /** A worker that is stopped just as its call returns never sees its hold valid. */
  boolean wasSeenValid() {
    return seenValid >= 0;
  }

  /**
   * Returns how long the holder could rely on the hold. What it was promised counts also while it
   * was frozen: it might have woken at any moment.
   */
  long end() {
    return Math.max(seenValid, Math.min(Math.min(promised, told), Math.min(released, killed)));
  }

  boolean wasLost() {
    return told != NEVER || invalidWhenReleased;
  }

  @Override
  public String toString() {
    return "hold %s of %s on %s (token %d)"
        .formatted(grant.hold(), worker(), lock(), grant.token());
  }
}
