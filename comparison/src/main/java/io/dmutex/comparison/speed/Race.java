package io.dmutex.comparison.speed;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Plan;
import io.dmutex.comparison.plan.Progress;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.results.Speed;
import io.dmutex.comparison.site.DelayLine;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.site.Site;
import io.dmutex.comparison.subject.Database;
import io.dmutex.comparison.subject.Family;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.comparison.worker.Worker;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Subjects that take turns, round by round, so that a noisy moment is not one subject's alone. Each
 * has a JVM of its own. One that fails drops out.
 */
final class Race implements AutoCloseable {
  /** For so many rounds' time a subject makes dead rows beside a long transaction, unmeasured. */
  private static final int AGEING_ROUNDS = 25;

  private interface Step {
    void take(Worker worker) throws InterruptedException;
  }

  private final Plan plan;
  private final Servers servers;
  private final Progress progress;
  private final List<Worker> workers = new ArrayList<>();
  private final List<Site> sites = new ArrayList<>();

  Race(List<Subject> subjects, Plan plan, Servers servers, Progress progress) {
    this.plan = plan;
    this.servers = servers;
    this.progress = progress;
    subjects.stream()
        .filter(subject -> !plan.workloadsOf(subject).isEmpty())
        .forEach(subject -> workers.add(new Worker(subject, plan.jvmOptions())));
  }

  List<Speed> run(List<DelayLine> lines) throws InterruptedException {
    boolean proxied = !lines.get(0).oneWay().isZero();
    connect(proxied);
    warmUp(plan.effort().warmUp());
    List<Speed> speeds = new ArrayList<>();
    for (DelayLine line : lines) {
      if (!proxied && !line.oneWay().isZero()) {
        proxied = true;
        connect(true);
        // Closing and connecting make the JVM throw some of its compiled code away.
        warmUp(plan.effort().warmUp().dividedBy(4));
      }
      sites.forEach(site -> site.delay(line.oneWay()));
      Network network = line.measured().network();
      for (Workload workload : plan.workloadsOn(network)) {
        speeds.addAll(
            workload == Workload.OLD_SNAPSHOT
                ? measureBesideTransaction(network)
                : measure(workload, network));
      }
    }
    return speeds;
  }

  @Override
  public void close() {
    workers.forEach(Worker::close);
    sites.forEach(Site::close);
  }

  private void connect(boolean proxied) throws InterruptedException {
    Duration lease = plan.effort().lease();
    forEach(
        "connecting",
        worker -> {
          Site site =
              proxied
                  ? Site.proxied(worker.subject(), servers, Workload.CLIENTS, lease)
                  : Site.direct(worker.subject(), servers, Workload.CLIENTS, lease);
          sites.add(site);
          worker.connect(site.uris());
        });
    forEach("connecting", Worker::awaitReady);
  }

  private void warmUp(Duration limit) throws InterruptedException {
    forEach("warming up", worker -> warmUp(worker, limit));
  }

  private void warmUp(Worker worker, Duration limit) throws InterruptedException {
    progress.say("Warming up " + worker.subject().title());
    if (worker.run(new WarmUp(plan.workloadsOf(worker.subject()), limit)) > 0) {
      progress.problem(worker.subject() + ": two clients held one lock during the warm-up");
    }
  }

  private List<Speed> measureBesideTransaction(Network network) throws InterruptedException {
    if (workers.stream().noneMatch(worker -> Workload.OLD_SNAPSHOT.suits(worker.subject()))) {
      return List.of();
    }
    try (Database database = new Database(servers.uri(Family.POSTGRESQL))) {
      database.beginLongTransaction();
      Round ageing =
          new Round(Workload.OLD_SNAPSHOT, plan.effort().round().multipliedBy(AGEING_ROUNDS));
      forEach("making dead rows", worker -> worker.run(ageing));
      return measure(Workload.OLD_SNAPSHOT, network);
    } catch (SQLException e) {
      throw new IllegalStateException("the long transaction did not begin: " + e, e);
    }
  }

  private List<Speed> measure(Workload workload, Network network) throws InterruptedException {
    String what = workload + ", " + network.title();
    Duration time = plan.effort().round().multipliedBy(workload.stretch());
    Map<Worker, Series> all = new HashMap<>();
    Function<Worker, Series> series = worker -> all.computeIfAbsent(worker, none -> new Series());
    Round rehearsal = new Round(workload, time.dividedBy(2));
    Predicate<Worker> suited = worker -> workload.suits(worker.subject());
    if (!workload.isHot()) { // Each hot round has a lead-in of its own.
      forEach(what, suited, worker -> series.apply(worker).rehearse(worker, rehearsal));
    }
    for (int round = 0; round < plan.effort().rounds(); round++) {
      Collections.rotate(workers, 1);
      forEach(
          what, suited, worker -> series.apply(worker).measure(worker, new Round(workload, time)));
    }
    List<Speed> speeds =
        workers.stream()
            .filter(suited)
            .sorted(Comparator.comparing(Worker::subject))
            .map(worker -> series.apply(worker).summary(worker.subject(), workload, network))
            .toList();
    speeds.forEach(speed -> report(what, speed));
    return speeds;
  }

  private void report(String what, Speed speed) {
    progress.say(
        String.format(
            Locale.ROOT,
            "%-21s %-15s %,7.0f/s (%,.0f to %,.0f), wait p50 %.2f ms, p99 %.2f ms, CPU %.0f us%s",
            what,
            speed.subject(),
            speed.rate(),
            Collections.min(speed.grantsPerSecond()),
            Collections.max(speed.grantsPerSecond()),
            speed.waitMillis().p50(),
            speed.waitMillis().p99(),
            speed.cpuMicrosPerGrant(),
            particulars(speed)));
    if (speed.overlaps() > 0) {
      progress.problem(speed.subject() + ", " + what + ": two clients held one lock");
    }
  }

  private static String particulars(Speed speed) {
    Speed.Writer writer = speed.writer();
    if (writer != null) {
      return String.format(
          Locale.ROOT,
          "; the writer %,.0f/s, p99 %.2f ms",
          writer.rate(),
          writer.waitMillis().p99());
    }
    Double inUse = speed.permitsInUse();
    return inUse == null ? "" : String.format(Locale.ROOT, "; in use %.1f%%", 100 * inUse);
  }

  private void forEach(String what, Step step) throws InterruptedException {
    forEach(what, worker -> true, step);
  }

  private void forEach(String what, Predicate<Worker> chosen, Step step)
      throws InterruptedException {
    for (Worker worker : workers.stream().filter(chosen).toList()) {
      Callable<Worker> turn =
          () -> {
            step.take(worker);
            return worker;
          };
      if (progress.attempt(worker.subject() + ", " + what, turn).isEmpty()) {
        workers.remove(worker);
        worker.kill();
        worker.close();
      }
    }
  }
}
