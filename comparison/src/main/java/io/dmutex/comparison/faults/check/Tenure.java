package io.dmutex.comparison.faults.check;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;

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

  Form form() {
    return grant.ask().wanted();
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

  /** Returns when its minimum hold has surely passed, which began before the call returned. */
  long latestEndOfMinimum() {
    return begin() + form().minHold();
  }

  boolean isValidAt(long time) {
    return wasSeenValid() && begin() <= time && time < end();
  }

  boolean wasLost() {
    return told != NEVER || invalidWhenReleased;
  }

  @Override
  public String toString() {
    String kind = form().isExclusive() ? "hold" : form().isPermit() ? "permit" : "shared hold";
    return "%s %s of %s on %s (token %d)"
        .formatted(kind, grant.hold(), worker(), lock(), grant.token());
  }
}
