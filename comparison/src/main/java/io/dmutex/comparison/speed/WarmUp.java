package io.dmutex.comparison.speed;

import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.worker.Task;
import io.dmutex.comparison.worker.ThisJvm;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Runs the workloads unmeasured until the JIT compiler has little left to do, or for a limit. */
record WarmUp(List<Workload> workloads, Duration limit) implements Task<Long> {
  private static final Duration PASS = Duration.ofSeconds(1);

  /** A compilation is counted only when it ends, and a large one can outlast a pass. */
  private static final int QUIET_PASSES = 3;

  private static final Duration LITTLE = PASS.dividedBy(20);

  /** Returns how many overlaps there were. */
  @Override
  public Long run(Clients clients) throws InterruptedException {
    List<Workload> busy = workloads.stream().map(WarmUp::withoutSleep).distinct().toList();
    Duration slice = Collections.min(List.of(PASS, limit)).dividedBy(busy.size());
    long deadline = System.nanoTime() + limit.toNanos();
    long overlaps = 0;
    int quiet = 0;
    do {
      Duration before = ThisJvm.compiling();
      for (Workload workload : busy) {
        overlaps += new Round(workload, slice).run(clients).overlaps();
      }
      quiet = ThisJvm.compiling().minus(before).compareTo(LITTLE) > 0 ? 0 : quiet + 1;
    } while (deadline - System.nanoTime() > 0 && quiet < QUIET_PASSES);
    return overlaps;
  }

  /** Returns a workload that runs the same code more often, since sleep compiles nothing. */
  private static Workload withoutSleep(Workload workload) {
    return switch (workload) {
      case HOT_1MS -> Workload.HOT;
      case PERMITS -> Workload.SOLO_PERMIT;
      default -> workload;
    };
  }

  @Override
  public Class<Long> answerType() {
    return Long.class;
  }
}
