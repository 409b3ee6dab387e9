package io.dmutex.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.function.LongSupplier;

/**
 * Measures the time for which this machine was suspended. {@link System#nanoTime()} stands still
 * then, while leases run out elsewhere; only the wall clock shows the gap.
 *
 * <p>A wall clock that is set forward looks the same. So use the result only to trust a lease of
 * this process for less long, never to cut short the wait for someone else's.
 */
public final class Suspensions {
  /** Smaller differences are the coarseness of the wall clock. */
  private static final long MIN_GAP = MILLISECONDS.toNanos(25);

  /** Watches this machine's clocks. */
  public static final Suspensions SYSTEM = new Suspensions(Clock.SYSTEM, System::currentTimeMillis);

  private final Clock clock;
  private final LongSupplier wallMillis;
  private volatile State state;

  /**
   * What is known so far.
   *
   * @param offset the wall clock less the monotonic one, since the last jump
   * @param total the sum of the forward jumps
   * @param noticedAt a {@link System#nanoTime()} from after the last of them
   */
  private record State(long offset, long total, long noticedAt) {}

  /** Compares a monotonic clock with a wall clock, which gives epoch milliseconds. */
  public Suspensions(Clock clock, LongSupplier wallMillis) {
    this.clock = clock;
    this.wallMillis = wallMillis;
    state = new State(steadyOffset(), 0, clock.now());
  }

  /** Returns the nanoseconds of all suspensions up to now. It never falls, and is cheap to ask. */
  public long totalNanos() {
    State known = state;
    return Math.abs(offset() - known.offset()) < MIN_GAP ? known.total() : recordJump().total();
  }

  /**
   * Returns the nanoseconds of suspension that certainly lie before a {@link System#nanoTime()}:
   * all of them if it is later than the last, and otherwise none.
   */
  public long totalNanosBefore(long nanoTime) {
    State known = state;
    return nanoTime - known.noticedAt() > 0 ? known.total() : 0;
  }

  private synchronized State recordJump() {
    State known = state;
    long offset = steadyOffset();
    long jump = offset - known.offset();
    if (jump >= MIN_GAP) {
      state = new State(offset, known.total() + jump, clock.now());
    } else if (jump <= -MIN_GAP) {
      state = new State(offset, known.total(), known.noticedAt());
    }
    return state;
  }

  /** A thread that is paused between reading the two clocks would see a jump that never was. */
  private long steadyOffset() {
    while (true) {
      long before = clock.now();
      long offset = offset();
      if (clock.now() - before < MIN_GAP / 5) {
        return offset;
      }
    }
  }

  private long offset() {
    return MILLISECONDS.toNanos(wallMillis.getAsLong()) - clock.now();
  }
}
