package io.dmutex.peer.internal.view;

import io.dmutex.spi.Timing;

/** The lease, and every interval that follows from it, in nanoseconds. */
public final class Lease {
  private static final long LONGEST_TICK = 250_000_000;

  private final long length;
  private final long margin;

  /** Takes the lease and its safety margin from a client's settings. */
  public Lease(Timing timing) {
    length = timing.lease().toNanos();
    margin = timing.margin().toNanos();
  }

  /** Returns for how long an acknowledgement binds its sender. */
  public long length() {
    return length;
  }

  /** Returns how often timers are looked at. */
  public long tick() {
    return Math.min(length / 32, LONGEST_TICK);
  }

  /** Returns the time between heartbeats. */
  public long heartbeat() {
    return length / 8;
  }

  /**
   * Returns after how long without a byte a connection is replaced: before its peer is given up.
   */
  public long idle() {
    return 3 * heartbeat();
  }

  /** Returns after how long without an answer a peer is given up. */
  public long silence() {
    return length / 2;
  }

  /** Returns how long before its standing ends a holder is told. */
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

  /** Tells whether standing that ends then is worth asking for a lock with. */
  public boolean isAmple(long standingUntil, long now) {
    return standingUntil - notice() - now > length / 4;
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
