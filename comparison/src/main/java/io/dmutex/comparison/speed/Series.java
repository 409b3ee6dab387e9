package io.dmutex.comparison.speed;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.results.Speed;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.comparison.worker.ThisJvm;
import io.dmutex.comparison.worker.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.HdrHistogram.Histogram;

/** The rounds of one subject at one workload on one network. */
final class Series {
  private final List<Tally> rounds = new ArrayList<>();
  private long overlaps;
  private long wallNanos;
  private long proxyNanos;

  /** Runs a round whose figures do not count, though its overlaps do. */
  Tally rehearse(Worker worker, Round round) throws InterruptedException {
    Tally tally = worker.run(round);
    overlaps += tally.overlaps();
    return tally;
  }

  /** This JVM does nothing meanwhile but run the proxies, so its processor time is theirs. */
  Tally measure(Worker worker, Round round) throws InterruptedException {
    long startedAt = System.nanoTime();
    long cpuBefore = ThisJvm.cpuNanos();
    Tally tally = rehearse(worker, round);
    proxyNanos += ThisJvm.cpuNanos() - cpuBefore;
    wallNanos += System.nanoTime() - startedAt;
    rounds.add(tally);
    return tally;
  }

  Speed summary(Subject subject, Workload workload, Network network) {
    Histogram waits = Tally.merge(rounds, Tally::waits);
    Histogram handOvers = Tally.merge(rounds, Tally::handOvers);
    Speed.Contention contention =
        new Speed.Contention(
            handOvers.getValueAtPercentile(50) / 1e6,
            median(Tally::fairness),
            rounds.stream().mapToLong(Tally::mostOvertaken).max().orElseThrow());
    double cpuNanos = rounds.stream().mapToDouble(round -> (double) round.cpuNanos()).sum();
    return new Speed(
        subject,
        workload,
        network,
        rounds.stream().map(Tally::grantsPerSecond).toList(),
        summary(waits),
        workload.hasHandOvers() ? contention : null,
        waits.getTotalCount(),
        overlaps,
        cpuNanos / 1e3 / (double) waits.getTotalCount(),
        (double) proxyNanos / (double) wallNanos,
        Tally.merge(rounds, Tally::releases).getValueAtPercentile(50) / 1e6,
        workload == Workload.READERS ? writer() : null,
        workload == Workload.PERMITS ? median(Tally::holders) / Workload.PERMIT_COUNT : null);
  }

  private Speed.Writer writer() {
    return new Speed.Writer(
        median(Tally::firstPerSecond), summary(Tally.merge(rounds, Tally::firstWaits)));
  }

  private double median(Function<Tally, Double> figure) {
    return Speed.median(rounds.stream().map(figure).toList());
  }

  private static Speed.Waits summary(Histogram waits) {
    return new Speed.Waits(
        waits.getValueAtPercentile(50) / 1e6,
        waits.getValueAtPercentile(99) / 1e6,
        waits.getMaxValue() / 1e6);
  }
}
