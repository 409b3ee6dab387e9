package io.dmutex.comparison.scale;

import io.dmutex.comparison.results.Scale;
import io.dmutex.comparison.subject.Job;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.comparison.worker.ThisJvm;
import org.jspecify.annotations.Nullable;

/** Reads what this JVM has used since the gauge was made. */
final class Gauge {
  private final long heapBefore = ThisJvm.liveHeap();
  private final int threadsBefore = ThisJvm.threads();
  private long cpuNanos;
  private long wallNanos;
  private long heapBytes;
  private int threads;

  /** Does a part of the work whose cost is wanted. */
  void time(Job.Work work) throws Exception {
    long cpuBefore = ThisJvm.cpuNanos();
    long startedAt = System.nanoTime();
    work.run();
    wallNanos += System.nanoTime() - startedAt;
    cpuNanos += ThisJvm.cpuNanos() - cpuBefore;
  }

  /** Notes by how much the heap and the threads have grown. */
  void weigh() {
    // Idle threads of an earlier trial may have ended meanwhile.
    threads = Math.max(0, ThisJvm.threads() - threadsBefore);
    heapBytes = ThisJvm.liveHeap() - heapBefore;
  }

  Scale result(
      Subject subject,
      Scale.Strain strain,
      int size,
      long faults,
      Scale.@Nullable Refusal refusal) {
    return new Scale(
        subject,
        strain,
        size,
        (double) wallNanos / 1e9,
        (double) cpuNanos / 1e3 / size,
        heapBytes,
        threads,
        faults,
        refusal,
        null,
        null);
  }
}
