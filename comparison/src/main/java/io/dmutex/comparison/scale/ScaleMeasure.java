package io.dmutex.comparison.scale;

import io.dmutex.comparison.plan.Crowd;
import io.dmutex.comparison.plan.Plan;
import io.dmutex.comparison.plan.Progress;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.Scale;
import io.dmutex.comparison.subject.Subject;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/**
 * Strains one client of Redis, ZooKeeper, PostgreSQL and a central group, at each size of the plan.
 */
public final class ScaleMeasure {
  private static final List<Subject> SUBJECTS =
      List.of(Subject.CENTRAL, Subject.REDIS, Subject.ZOOKEEPER, Subject.POSTGRES);
  private static final int HOLDS = 100_000;
  private static final int WAITERS = 10_000;
  private static final int NAMES = 1_000_000;
  private static final int THREADS = 400;
  private static final int DEAD_WAITERS = 100_000;
  private static final int WARM_UP_NAMES = 20_000;
  private static final int FULL = 100;

  private final Progress progress;
  private final Results results;

  private ScaleMeasure(Progress progress, Results results) {
    this.progress = progress;
    this.results = results;
  }

  /** Adds the scale runs to the results. It starts its own servers. */
  public static void run(Plan plan, Progress progress, Results results)
      throws InterruptedException {
    ScaleMeasure measure = new ScaleMeasure(progress, results);
    List<Rig> rigs = rigs(plan);
    try {
      List<Rig> ready = Crowd.each(rigs, "starting", progress, rig -> rig.start(WARM_UP_NAMES));
      for (int percent : plan.effort().scalePercents()) {
        measure.strain(ready, percent, plan.effort().lease());
      }
      for (Rig rig : ready) {
        ScaleTask threads = new ManyThreads(rig.subject(), THREADS);
        progress.attempt(rig + ", threads", () -> rig.run(threads)).ifPresent(measure::add);
      }
      if (plan.effort().scalePercents().contains(FULL)) {
        measure.fill(ready, plan);
      }
    } finally {
      rigs.forEach(Rig::close);
    }
    measure.fillSmallHeaps(plan);
    if (plan.subjects().contains(Subject.REDIS)) {
      int size = DEAD_WAITERS / FULL * Collections.max(plan.effort().scalePercents());
      progress.attempt("dead waiters", () -> DeadWaiters.run(plan, size)).ifPresent(measure::add);
    }
  }

  private static List<Rig> rigs(Plan plan, String... jvmOptions) {
    return SUBJECTS.stream()
        .filter(plan.subjects()::contains)
        .map(one -> new Rig(one, plan, jvmOptions))
        .toList();
  }

  private void fillSmallHeaps(Plan plan) throws InterruptedException {
    List<Rig> rigs = rigs(plan, "-Xmx256m");
    try {
      fill(
          Crowd.each(rigs, "starting with 256 MB", progress, rig -> rig.start(WARM_UP_NAMES / 10)),
          plan);
    } finally {
      rigs.forEach(Rig::close);
    }
  }

  private void fill(List<Rig> rigs, Plan plan) throws InterruptedException {
    Duration lease = plan.effort().lease();
    Crowd.each(rigs, "the limit", progress, rig -> rig.run(new FullClient(rig.subject(), lease)))
        .forEach(this::add);
  }

  private void strain(List<Rig> rigs, int percent, Duration lease) throws InterruptedException {
    // Holding is mostly waiting, so the backends do that together.
    Crowd.each(rigs, "holds", progress, rig -> rig.run(holds(rig.subject(), percent, lease)))
        .forEach(this::add);
    for (Rig rig : rigs) {
      ScaleTask waiters = new ManyWaiters(rig.subject(), WAITERS / FULL * percent);
      progress.attempt(rig + ", waiters", () -> rig.run(waiters)).ifPresent(this::add);
      int names = size(NAMES, rig.subject(), percent);
      progress.attempt(rig + ", names", () -> rig.useNames(names)).ifPresent(this::add);
    }
  }

  private static ScaleTask holds(Subject subject, int percent, Duration lease) {
    boolean limited = subject == Subject.ZOOKEEPER;
    return new ManyHolds(subject, size(HOLDS, subject, percent), lease, limited && percent == FULL);
  }

  /** ZooKeeper and PostgreSQL write a log for every step, and get a tenth of the work. */
  private static int size(int fullSize, Subject subject, int percent) {
    boolean logs = subject == Subject.ZOOKEEPER || subject == Subject.POSTGRES;
    return fullSize / (logs ? 10 : 1) / FULL * percent;
  }

  private void add(Scale run) {
    results.scale().add(run);
    String what = String.format(Locale.ROOT, "%s, %,d %s", run.subject(), run.size(), run.strain());
    Double figure = run.figure();
    progress.say(
        figure != null
            ? String.format(Locale.ROOT, "%s: %.2f %s", what, figure, run.strain().unit())
            : String.format(
                Locale.ROOT,
                "%s: %.1f s, CPU %.0f us each, heap %+,d KiB, threads %+d",
                what,
                run.seconds(),
                run.cpuMicrosEach(),
                run.heapBytes() / 1024,
                run.threads()));
    Long tableBytes = run.tableBytes();
    if (tableBytes != null) {
      progress.say(
          String.format(Locale.ROOT, "%s: the tables take %,d KiB", what, tableBytes / 1024));
    }
    if (run.faults() > 0) {
      progress.problem(what + ": " + run.faults() + " were " + run.strain().fault());
    }
  }
}
