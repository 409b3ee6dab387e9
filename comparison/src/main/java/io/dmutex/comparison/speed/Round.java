package io.dmutex.comparison.speed;

import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.Job;
import io.dmutex.comparison.subject.Locks;
import io.dmutex.comparison.subject.Names;
import io.dmutex.comparison.worker.Task;
import io.dmutex.comparison.worker.ThisJvm;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One workload, run for a time. */
public record Round(Workload workload, Duration time) implements Task<Tally> {
  /** How long after its time a round may take to serve those still waiting. */
  private static final Duration PATIENCE = Duration.ofSeconds(40);

  @Override
  public Tally run(Clients clients) throws InterruptedException {
    return run(clients.all());
  }

  /** Runs on the first client, or on all of them if the workload is contended. */
  public Tally run(List<Locks> clients) throws InterruptedException {
    List<Runner> runners = runners(clients);
    StartingGate gate = new StartingGate(runners.size(), workload == Workload.CONTENDED);
    long cpuBefore = ThisJvm.cpuNanos();
    List<Job<Boolean>> jobs =
        runners.stream()
            .map(one -> Job.run("a round", () -> one.run(gate, one.equals(runners.get(0)), time)))
            .toList();
    try {
      long startedAt = gate.open(PATIENCE);
      if (workload != Workload.CONTENDED) {
        cpuBefore = ThisJvm.cpuNanos(); // Contenders, though, have begun to queue by now.
      }
      for (Job<Boolean> job : jobs) {
        job.await(time.plus(PATIENCE));
      }
      return Tally.of(runners, startedAt, ThisJvm.cpuNanos() - cpuBefore);
    } finally {
      jobs.forEach(Job::interrupt);
    }
  }

  @Override
  public Class<Tally> answerType() {
    return Tally.class;
  }

  private List<Runner> runners(List<Locks> clients) {
    Locks first = clients.get(0);
    String name = Names.unique();
    CriticalSection shared = new CriticalSection();
    AtomicLong number = new AtomicLong();
    Supplier<Locks.Named> fresh = () -> first.named(name + "-" + number.incrementAndGet());
    return switch (workload) {
      case SOLO -> List.of(on(first.named(name), shared, Duration.ZERO));
      case FRESH -> List.of(new Runner(fresh, shared, Duration.ZERO));
      case SPREAD ->
          Stream.generate(() -> on(fresh.get(), new CriticalSection(), Duration.ZERO))
              .limit(Workload.THREADS)
              .toList();
      case CONTENDED ->
          clients.stream().map(client -> on(client.named(name), shared, Workload.HOLD)).toList();
    };
  }

  private static Runner on(Locks.Named lock, CriticalSection section, Duration hold) {
    return new Runner(() -> lock, section, hold);
  }
}
