package io.dmutex.comparison.messages;

import io.dmutex.comparison.plan.Effort;
import io.dmutex.comparison.plan.Plan;
import io.dmutex.comparison.plan.Progress;
import io.dmutex.comparison.results.Messages;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.Family;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.comparison.worker.Task;
import io.dmutex.comparison.worker.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Counts the messages and bytes of one entry, for groups of several sizes. */
public final class MessagesMeasure {
  /** A rest lasts a whole number of heartbeats, so that each member's are counted alike. */
  static final int HEARTBEATS_IN_A_LEASE = 8;

  /** Two sizes show whether an entry's cost on a server grows with the number of waiters. */
  private static final List<Integer> SERVER_CLIENTS = List.of(8, 32);

  record Simulate(Subject subject, int size) implements Task<Messages> {
    @Override
    public Messages run(Clients none) {
      return new SimulatedGroup(subject, size).measure();
    }

    @Override
    public Class<Messages> answerType() {
      return Messages.class;
    }
  }

  private final Effort effort;
  private final Servers servers;
  private final Progress progress;
  private final Results results;

  private MessagesMeasure(Effort effort, Servers servers, Progress progress, Results results) {
    this.effort = effort;
    this.servers = servers;
    this.progress = progress;
    this.results = results;
  }

  /** Adds each subject's counts to the results. */
  public static void run(Plan plan, Servers servers, Progress progress, Results results)
      throws InterruptedException {
    MessagesMeasure measure = new MessagesMeasure(plan.effort(), servers, progress, results);
    for (Subject subject : plan.subjects()) {
      progress.attempt(subject + ", messages", () -> measure.count(subject));
    }
  }

  private Subject count(Subject subject) throws InterruptedException {
    if (subject.family() == Family.PEERS) {
      countGroups(subject);
    } else {
      for (int size : SERVER_CLIENTS) {
        try (MeteredGroup clients = new MeteredGroup(subject, size, servers, effort.lease())) {
          add(clients.measure(Duration.ZERO, effort.round()));
        }
      }
    }
    return subject;
  }

  /** Each real group waits a lease before its first grant, and the simulator uses that time. */
  private void countGroups(Subject subject) throws InterruptedException {
    List<MeteredGroup> groups = new ArrayList<>();
    try (Worker simulator = new Worker(subject, List.of())) {
      for (int size : effort.members()) {
        groups.add(new MeteredGroup(subject, size, servers, effort.lease()));
      }
      for (int size : effort.simulatedMembers()) {
        add(simulator.run(new Simulate(subject, size)));
      }
      for (MeteredGroup group : groups) {
        add(group.measure(effort.lease().dividedBy(HEARTBEATS_IN_A_LEASE), effort.round()));
      }
    } finally {
      groups.forEach(MeteredGroup::close);
    }
  }

  private void add(Messages counted) {
    results.messages().add(counted);
    progress.say(
        String.format(
            Locale.ROOT,
            "%-15s %3d%s: %.1f an entry idle, %.1f loaded",
            counted.subject(),
            counted.members(),
            counted.simulated() ? " simulated" : "",
            counted.idle().messages(),
            counted.loaded().messages()));
  }
}
