package io.dmutex.internal.lease;

import java.util.concurrent.ThreadLocalRandom;

/** Pauses that double up to a limit. Each is cut by up to half, so that clients drift apart. */
public final class Backoff {
  private final long first;
  private final long longest;
  private long next;

  /** Both are in nanoseconds. */
  public Backoff(long first, long longest) {
    this.first = first;
    this.longest = Math.max(first, longest);
    next = first;
  }

  /** Returns the pause after one more failure. */
  public long next() {
    long pause = ThreadLocalRandom.current().nextLong(next / 2, next + 1);
    next = Math.min(longest, 2 * next);
    return pause;
  }

  /** Starts again from the first pause. */
  public void reset() {
    next = first;
  }
}
