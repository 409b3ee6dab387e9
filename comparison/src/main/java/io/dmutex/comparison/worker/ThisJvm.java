package io.dmutex.comparison.worker;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** What this JVM has used. */
public final class ThisJvm {
  private ThisJvm() {}

  /** Returns the processor time of all its threads. */
  public static long cpuNanos() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
  }

  /** Returns the time that its compilers have taken. */
  public static Duration compiling() {
    return Duration.ofMillis(ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
  }

  /** Collects the garbage, and returns the bytes that are left on the heap. */
  public static long liveHeap() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** Returns how many threads it has. */
  public static int threads() {
    return ManagementFactory.getThreadMXBean().getThreadCount();
  }
}
