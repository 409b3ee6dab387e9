package io.dmutex.zookeeper.internal.marker;

import io.dmutex.internal.config.RestartWait;
import io.dmutex.zookeeper.internal.format.Marker;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What this client remembers of the store, and so can tell one that has lost its data. It does no
 * I/O. Times named {@code ...At} are values of the scheduler's clock.
 */
final class StoreHistory {
  /**
   * After a loss the floor passes the last zxid that this client saw by at least this much, since
   * others may have seen later ones. A zxid's upper half counts elections: this is 4,096 of them.
   */
  private static final long ZXID_HEADROOM = 1L << 44;

  /** Longer than any wait, and short enough to count in nanoseconds. */
  private static final Duration MAX_AGE = Duration.ofDays(2);

  private final RestartWait restartWait;

  private long floor;
  private Duration longestLease = Duration.ZERO;
  private @Nullable String store;
  private long highestZxid;
  private boolean sessionEnded;
  private boolean hasLossToReport;

  /** The store has forgotten nothing since then, going by the marker. */
  private long intactAt;

  private long sessionBeganAt;

  StoreHistory(long floor, RestartWait restartWait) {
    this.floor = floor;
    this.restartWait = restartWait;
  }

  /** Returns the id in the last marker that was read, or null if it is gone. */
  @Nullable String store() {
    return store;
  }

  boolean hasLossToReport() {
    return hasLossToReport;
  }

  void sawZxid(long zxid) {
    highestZxid = Math.max(highestZxid, zxid);
  }

  void sessionBegan(long now) {
    sessionBeganAt = now;
  }

  void sessionEnded() {
    sessionEnded = true;
  }

  /** Takes in a root that has no marker. */
  void sawNoMarker() {
    if (store != null) {
      hasLossToReport = true;
      // If the session has lasted, only the marker was deleted, and zxids go on rising.
      if (sessionEnded) {
        // Rounded, so that most clients that knew the old store ask for the same floor.
        floor += (highestZxid / ZXID_HEADROOM + 2) * ZXID_HEADROOM;
        highestZxid = 0;
      }
    }
    store = null;
    sessionEnded = false;
  }

  /** Takes in a marker that the server created at this time of its own clock. */
  void saw(Marker marker, long createdMillis, long now) {
    long ageMillis = Math.min(createdMillis - marker.since(), MAX_AGE.toMillis());
    long intact = now - Duration.ofMillis(Math.max(0, ageMillis)).toNanos();
    if (marker.store().equals(store)) {
      intactAt = earlier(intactAt, intact);
    } else {
      sawNoMarker();
      intactAt = intact;
    }
    store = marker.store();
    sessionEnded = false;
    hasLossToReport &= !marker.afterLoss() || marker.floor() < floor || isShorter(marker.lease());
    floor = Math.max(floor, marker.floor());
    sawLease(marker.lease());
  }

  void sawLease(Duration lease) {
    if (!isShorter(lease)) {
      longestLease = lease;
    }
  }

  /** Returns the marker for a root that has none. */
  Marker firstMarker(long since) {
    return Marker.first(hasLossToReport, since, longestLease, floor);
  }

  /** Returns the marker as it must be before this client grants anything. */
  Marker mergeInto(Marker stored) {
    return stored.merge(hasLossToReport, longestLease, floor);
  }

  /** Returns what is left of the restart wait, given the last marker; zero if nothing. */
  Duration waitLeft(Marker marker, boolean loopback, long now) {
    Duration whole =
        loopback && !marker.afterLoss()
            ? restartWait.onFirstUse(longestLease)
            : restartWait.full(longestLease);
    // No session outlives an empty restart, but one does outlive a root that is deleted.
    long from = marker.afterLoss() ? intactAt : earlier(intactAt, sessionBeganAt);
    Duration left = whole.minusNanos(now - from);
    return left.isNegative() ? Duration.ZERO : left;
  }

  private boolean isShorter(Duration lease) {
    return lease.compareTo(longestLease) < 0;
  }

  private static long earlier(long one, long other) {
    return one - other < 0 ? one : other;
  }
}
