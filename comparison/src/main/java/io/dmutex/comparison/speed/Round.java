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

  /** Runs on the first client, or on several if the workload is contended. */
  public Tally run(List<Locks> clients) throws InterruptedException {
    List<Runner> runners = runners(clients);
    StartingGate gate = new StartingGate(workload, runners.size(), time);
    long cpuBefore = ThisJvm.cpuNanos();
    List<Job<Boolean>> jobs =
        IntStream.range(0, runners.size())
            .mapToObj(i -> Job.run("a round", () -> runners.get(i).run(gate, i, time)))
            .toList();
    try {
      long startedAt = gate.open(PATIENCE);
      if (!gate.queuesRunners()) {
        cpuBefore =
            ThisJvm.cpuNanos(); // Runners that queue have asked for their first grant by now.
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
          clients.stream()
              .map(client -> on(client.named(name), alone, workload.hold(), 1))
              .toList();
      case HOT, HOT_1MS -> crowd(clients, name);
      case OLD_SNAPSHOT -> List.of(solo(first.named(HOT_NAME)));
      case SOLO_SHARED -> List.of(solo(first.reader(name)));
      case SOLO_PERMIT -> List.of(solo(first.permit(name, Workload.PERMIT_COUNT)));
      case READERS -> writerAndReaders(clients, name);
      case PERMITS -> callers(clients, name);
    };
  }

  /** Neighbours in the list, which arrive one after the other, belong to different clients. */
  private List<Runner> crowd(List<Locks> clients, String name) {
    CriticalSection section = new CriticalSection(1);
    return IntStream.range(0, Workload.HOT_THREADS)
        .mapToObj(i -> clients.get(i % Math.min(Workload.HOT_CLIENTS, clients.size())).named(name))
        .map(lock -> on(lock, section, workload.hold(), 1))
        .toList();
  }

  private List<Runner> writerAndReaders(List<Locks> clients, String name) {
    CriticalSection section = new CriticalSection(Workload.READER_COUNT);
    List<Runner> runners = new ArrayList<>();
    runners.add(on(clients.get(0).writer(name), section, workload.hold(), Workload.READER_COUNT));
    for (int i = 1; i <= Workload.READER_COUNT; i++) {
      runners.add(on(clients.get(i % clients.size()).reader(name), section, workload.hold(), 1));
    }
    return runners;
  }

  private List<Runner> callers(List<Locks> clients, String name) {
    CriticalSection section = new CriticalSection(Workload.PERMIT_COUNT);
    return IntStream.range(0, Workload.CALLERS)
        .mapToObj(i -> clients.get(i % clients.size()).permit(name, Workload.PERMIT_COUNT))
        .map(permit -> on(permit, section, workload.hold(), 1))
        .toList();
  }

  private static Runner solo(Locks.Named lock) {
    return on(lock, new CriticalSection(1), Duration.ZERO, 1);
  }

  private static Runner on(Locks.Named lock, CriticalSection section, Duration hold, int weight) {
    return new Runner(() -> lock, section, hold, weight);
  }
}
