package io.dmutex;

/**
 * Observes a client's waits, grants, releases and losses, for metrics and logs.
 *
 * <p>Events arrive in order, one at a time, on a thread of their own. A listener that is slow or
 * throws cannot disturb a lock; if 100,000 events pile up behind it, acquisitions that begin
 * meanwhile go unreported, with a warning. To stop work when a lock is lost, use {@link
 * Hold#onLost} instead.
 */
@FunctionalInterface
public interface MutexListener {
  /** Receives one event. */
  void onEvent(MutexEvent event);
}
