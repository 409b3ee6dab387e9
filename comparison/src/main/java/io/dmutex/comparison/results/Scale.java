package io.dmutex.comparison.results;

import io.dmutex.comparison.subject.Subject;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One client under one kind of strain.
 *
 * @param size the number of locks, waiters or names
 * @param seconds the time to take the locks, serve the waiters, or use the names
 * @param cpuMicrosEach the processor time of the client's JVM, for each of them
 * @param heapBytes by how much its heap had grown at the peak or, for names, at the end
 * @param threads by how much the number of its threads had grown
 * @param faults holds that were lost, waiters that were not served in order, or entries that were
 *     left on the server
 * @param refusal how an attempt past the limit was refused; absent if the subject states no limit
 * @param figure for threads, their grants as a share of what ten threads get; for dead waiters, the
 *     milliseconds of the longest script
 * @param tableBytes for names on PostgreSQL, the size of the tables and indexes just afterwards
 */
public record Scale(
    Subject subject,
    Strain strain,
    int size,
    double seconds,
    double cpuMicrosEach,
    long heapBytes,
    int threads,
    long faults,
    @Nullable Refusal refusal,
    @Nullable Double figure,
    @Nullable Long tableBytes) {
  /** Returns a copy with that figure. */
  public Scale withFigure(double value) {
    return new Scale(
        subject,
        strain,
        size,
        seconds,
        cpuMicrosEach,
        heapBytes,
        threads,
        faults,
        refusal,
        value,
        tableBytes);
  }

  /** What there are many of. */
  public enum Strain {
    HOLDS("lost"),
    WAITERS("out of order"),
    NAMES("left on the server"),
    LIMIT("lost or dropped"),
    THREADS("told \"unavailable\""),
    DEAD_WAITERS("lost");

    private final String fault;

    Strain(String fault) {
      this.fault = fault;
    }

    /** Says what has become of those that count as faults. */
    public String fault() {
      return fault;
    }

    /** Says what a run's figure counts; empty if its runs have none. */
    public String unit() {
      return switch (this) {
        case THREADS -> "times the grants of 10 threads";
        case DEAD_WAITERS -> "ms for the longest script";
        case HOLDS, WAITERS, NAMES, LIMIT -> "";
      };
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** The first attempt that was refused: its number, how soon, and with what words. */
  public record Refusal(int attempt, double millis, String message) {}
}
