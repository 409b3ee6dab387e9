package io.dmutex.peer.internal.view;

import io.dmutex.internal.config.Timing;

/** The lease, and every interval that follows from it, in nanoseconds. */
public final class LeaseTiming {
  private static final long MAX_TICK = 250_000_000;

  private final long length;
  private final long margin;

  /** Takes the lease and its safety margin from a client's settings. */
  public LeaseTiming(Timing timing) {
    length = timing.lease().toNanos();
    margin = timing.margin().toNanos();
  }

  /** Returns for how long an acknowledgement binds its sender. */
  public long length() {
    return length;
  }

  /** Returns how often timers are looked at. */
  public long tick() {
    return Math.min(length / 32, MAX_TICK);
  }

  /** Returns the time between heartbeats. */
  public long heartbeat() {
    return length / 8;
  }

  /**
   * Returns how long a connection may be silent before it is replaced. That is less than {@link
   * #silence}, so that a new connection can keep the peer in the view.
   */
  public long idle() {
    return 3 * heartbeat();
  }

  /** Returns after how long without an answer a peer is given up. */
  public long silence() {
    return length / 2;
  }

  /** Returns how long before the quorum lease ends a holder is told. */
  public long notice() {
    return margin - drift();
  }

  /**
   * Returns until when to rely on a peer that bound itself for {@code promised}, by its own clock,
   * on receiving what was sent at {@code sentAt}.
   */
  public long safeUntil(long sentAt, long promised) {
    return sentAt + promised - drift();
  }

  /** Tells whether enough is left to ask for a lock: a hold would be valid for over lease / 4. */
  public boolean isAmple(long leaseEnd, long now) {
    return leaseEnd - notice() - now > length / 4;
  }

  /** Tells whether a wait might end before the next heartbeat has been answered. */
  public boolean isShortWait(long wait) {
    return wait < 3 * heartbeat();
  }

  /** Two clocks may disagree by this much over one lease: about 3%. */
  private long drift() {
    return length / 32;
  }
}
