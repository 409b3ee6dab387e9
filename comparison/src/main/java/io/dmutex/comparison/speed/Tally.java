package io.dmutex.comparison.speed;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/**
 * What happened in one round.
 *
 * @param grants all of them, with those that came after the time was up
 * @param fairness Jain's index of the threads' grants: 1 if equal, 1/n if one thread had them all
 * @param mostOvertaken the most grants that went to others during one wait
 * @param overlaps how often a thread was granted a lock that had no room for it
 * @param holders how many threads held a lock, on average
 * @param firstPerSecond the grants of the first thread, which among readers is the writer
 * @param waits a histogram of nanoseconds, encoded
 * @param handOvers another
 * @param releases another
 * @param firstWaits the first thread's part of the waits
 */
public record Tally(
    long grants,
    double grantsPerSecond,
    double fairness,
    long mostOvertaken,
    long overlaps,
    double holders,
    double firstPerSecond,
    long cpuNanos,
    String waits,
    String handOvers,
    String releases,
    String firstWaits) {
  static Histogram newHistogram() {
    return new Histogram(3);
  }

  static Tally of(List<Runner> runners, long startedAt, long cpuNanos) {
    Histogram waits = newHistogram();
    Histogram handOvers = newHistogram();
    Histogram releases = newHistogram();
    double inTime = 0;
    double squares = 0;
    long nanos = 1;
    for (Runner runner : runners) {
      waits.add(runner.waits);
      handOvers.add(runner.handOvers);
      releases.add(runner.releases);
      inTime += (double) runner.grants;
      squares += Math.pow((double) runner.grants, 2);
      if (runner.grants > 0) {
        nanos = Math.max(nanos, runner.lastDoneAt - startedAt);
      }
    }
    return new Tally(
        waits.getTotalCount(),
        inTime * 1e9 / (double) nanos,
        inTime * inTime / (runners.size() * squares),
        runners.stream().mapToLong(runner -> runner.mostOvertaken).max().orElseThrow(),
        runners.stream().mapToLong(runner -> runner.overlaps).sum(),
        runners.stream().mapToDouble(runner -> runner.busyShare).sum(),
        (double) runners.get(0).grants * 1e9 / (double) nanos,
        cpuNanos,
        encode(waits),
        encode(handOvers),
        encode(releases),
        encode(runners.get(0).waits));
  }

  /** Adds up one histogram of each round. */
  static Histogram merge(List<Tally> rounds, Function<Tally, String> which) {
    Histogram all = newHistogram();
    for (Tally round : rounds) {
      ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(which.apply(round)));
      try {
        all.add(Histogram.decodeFromCompressedByteBuffer(bytes, 0));
      } catch (DataFormatException e) {
        throw new IllegalStateException("A worker sent a damaged histogram", e);
      }
    }
    return all;
  }

  private static String encode(Histogram histogram) {
    byte[] bytes = new byte[histogram.getNeededByteBufferCapacity()];
    int length = histogram.encodeIntoCompressedByteBuffer(ByteBuffer.wrap(bytes));
    return Base64.getEncoder().encodeToString(Arrays.copyOf(bytes, length));
  }
}
