package io.dmutex.comparison.results;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.subject.Subject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One subject at one workload on one network.
 *
 * @param grantsPerSecond one figure for each round
 * @param contention absent unless the workload {@linkplain Workload#hasHandOvers has hand-overs}
 * @param overlaps how often a thread was granted a lock that had no room for it
 * @param cpuMicrosPerGrant the processor time of the clients' JVM
 * @param proxyCores how many cores the proxies kept busy
 * @param releaseMillis the median time of a release; absent in older results
 * @param writer absent unless the workload has readers
 * @param permitsInUse the share of the median round for which permits were held; absent unless
 *     callers contend for them
 */
public record Speed(
    Subject subject,
    Workload workload,
    Network network,
    List<Double> grantsPerSecond,
    Waits waitMillis,
    @Nullable Contention contention,
    long grants,
    long overlaps,
    double cpuMicrosPerGrant,
    double proxyCores,
    @Nullable Double releaseMillis,
    @Nullable Writer writer,
    @Nullable Double permitsInUse) {
  /** Refuses a speed without rounds, or without the figures of its workload. */
  public Speed {
    if (grantsPerSecond.isEmpty()) {
      throw new IllegalArgumentException("a speed has no rounds");
    }
    if ((workload.hasHandOvers() && contention == null)
        || (workload == Workload.READERS && writer == null)
        || (workload == Workload.PERMITS && permitsInUse == null)) {
      throw new IllegalArgumentException("a speed lacks the figures of the workload " + workload);
    }
  }

  /** The times from asking to being granted, in all rounds together. */
  public record Waits(double p50, double p99, double longest) {}

  /**
   * How a busy lock was shared.
   *
   * @param handOverMillis the median time from one thread's call to release to another's grant
   * @param fairness Jain's index of the threads' grants, in the median round
   * @param mostOvertaken the most grants that went to others during one wait
   */
  public record Contention(double handOverMillis, double fairness, long mostOvertaken) {}

  /**
   * How the writer fared among the readers.
   *
   * @param rate its grants a second, in the median round
   */
  public record Writer(double rate, Waits waitMillis) {}

  /** Returns the median round's grants a second. */
  public double rate() {
    return median(grantsPerSecond);
  }

  /** Returns the median of at least one value. */
  public static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
