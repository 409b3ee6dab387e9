package io.dmutex.internal.engine;

import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs a client's losses. An outage can end thousands of holds, so a burst is one line. */
final class LossLog {
  private static final Logger LOG = LoggerFactory.getLogger(LossLog.class);

  /** A burst ends with this long a pause, or after so many of these periods. */
  private static final long PAUSE = Duration.ofMillis(200).toNanos();

  private static final int MAX_PERIODS = 25;

  private final EngineThreads threads;
  private String first = "";
  private int count;
  private boolean closed;

  LossLog(EngineThreads threads) {
    this.threads = threads;
  }

  void add(String message) {
    boolean late;
    synchronized (this) {
      if (count++ > 0) {
        return;
      }
      first = message;
      late = closed;
    }
    if (late) {
      flush();
    } else {
      awaitPause(1, 1);
    }
  }

  /** Writes what is pending, since the timer is about to stop. */
  void close() {
    synchronized (this) {
      closed = true;
    }
    flush();
  }

  private void awaitPause(int countBefore, int period) {
    threads
        .timer()
        .after(
            PAUSE,
            () -> {
              int countNow = count();
              if (countNow > countBefore && period < MAX_PERIODS) {
                awaitPause(countNow, period + 1);
              } else {
                threads
                    .callbacks()
                    .execute(this::flush); // A log may block, and the timer must not.
              }
            });
  }

  private synchronized int count() {
    return count;
  }

  private void flush() {
    String message;
    int losses;
    synchronized (this) {
      message = first;
      losses = count;
      count = 0;
    }
    if (losses == 1) {
      LOG.warn("{}", message);
    } else if (losses > 1) {
      LOG.warn("Lost {} holds. The first: {}", losses, message);
    }
  }
}
