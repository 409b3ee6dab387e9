package io.dmutex.comparison.speed;

import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.Job;
import io.dmutex.comparison.subject.Locks;
import io.dmutex.comparison.subject.Names;
import io.dmutex.comparison.worker.Task;
import io.dmutex.comparison.worker.ThisJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One workload, run for a time. */
public record Round(Workload workload, Duration time) implements Task<Tally> {
  /** How long after its time a round may take to serve those still waiting. */
  private static final Duration PATIENCE = Duration.ofSeconds(40);

  /** One name for all rounds beside a long transaction, so that its dead rows pile up. */
  private static final String HOT_NAME = Names.unique();

  @Override
  public Tally run(Clients clients) throws InterruptedException {
    return run(clients.all());
  }

  /** Runs on the first client, or on all of them if the workload is contended. */
  public Tally run(List<Locks> clients) throws InterruptedException {
    List<Runner> runners = runners(clients);
    StartingGate gate = new StartingGate(runners.size(), workload.isContended());
    long cpuBefore = ThisJvm.cpuNanos();
    List<Job<Boolean>> jobs =
        runners.stream()
            .map(one -> Job.run("a round", () -> one.run(gate, one.equals(runners.get(0)), time)))
            .toList();
    try {
      long startedAt = gate.open(PATIENCE);
      if (!workload.isContended()) {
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
    CriticalSection alone = new CriticalSection(1);
    AtomicLong number = new AtomicLong();
    Supplier<Locks.Named> fresh = () -> first.named(name + "-" + number.incrementAndGet());
    return switch (workload) {
      case SOLO -> List.of(solo(first.named(name)));
      case FRESH -> List.of(new Runner(fresh, alone, Duration.ZERO, 1));
      case SPREAD -> Stream.generate(() -> solo(fresh.get())).limit(Workload.THREADS).toList();
      case CONTENDED ->
          clients.stream().map(client -> on(client.named(name), alone, Workload.HOLD, 1)).toList();
      case OLD_SNAPSHOT -> List.of(solo(first.named(HOT_NAME)));
      case SOLO_SHARED -> List.of(solo(first.reader(name)));
      case SOLO_PERMIT -> List.of(solo(first.permit(name, Workload.PERMIT_COUNT)));
      case READERS -> writerAndReaders(clients, name);
      case PERMITS -> callers(clients, name);
    };
  }

  private static List<Runner> writerAndReaders(List<Locks> clients, String name) {
    CriticalSection section = new CriticalSection(Workload.READER_COUNT);
    List<Runner> runners = new ArrayList<>();
    runners.add(on(clients.get(0).writer(name), section, Workload.READ, Workload.READER_COUNT));
    for (int i = 1; i <= Workload.READER_COUNT; i++) {
      runners.add(on(clients.get(i % clients.size()).reader(name), section, Workload.READ, 1));
    }
    return runners;
  }

  private static List<Runner> callers(List<Locks> clients, String name) {
    CriticalSection section = new CriticalSection(Workload.PERMIT_COUNT);
    return IntStream.range(0, Workload.CALLERS)
        .mapToObj(i -> clients.get(i % clients.size()).permit(name, Workload.PERMIT_COUNT))
        .map(permit -> on(permit, section, Workload.CALL, 1))
        .toList();
  }

  private static Runner solo(Locks.Named lock) {
    return on(lock, new CriticalSection(1), Duration.ZERO, 1);
  }

  private static Runner on(Locks.Named lock, CriticalSection section, Duration hold, int weight) {
    return new Runner(() -> lock, section, hold, weight);
  }
}
