package io.dmutex.peer.internal.view;

/**
 * Notices that the machine was suspended, so that leases ran on elsewhere while its clock stood
 * still. A wall clock that was set forward looks the same, so a gap may only make a process trust
 * its own lease for less long. It must never make it free a lock sooner.
 */
public final class SuspensionWatch {
  private final Environment environment;
  private long total;
  private long noticedAt;

  /** Starts to watch. */
  public SuspensionWatch(Environment environment) {
    this.environment = environment;
    total = environment.suspended();
    noticedAt = environment.now() - 1;
  }

  /** Returns the nanoseconds of suspension since the last call. */
  public long takeGap() {
    long gap = environment.suspended() - total;
    if (gap > 0) {
      total += gap;
      noticedAt = environment.now();
    }
    return gap;
  }

  /** Tells whether a heartbeat may be older than it looks, so that its answer is worth nothing. */
  public boolean mayPrecedeAGap(long sentAt) {
    return sentAt - noticedAt <= 0;
  }
}
