package io.dmutex.comparison.plan;

import io.dmutex.internal.config.Timing;
import java.time.Duration;
import java.util.List;

/**
 * How long and how large a run is.
 *
 * @param warmUp the longest that a subject runs unmeasured while its JVM is still compiling; a
 *     quarter as long again when it moves behind the proxies
 * @param round the time of one round; some workloads {@linkplain Workload#stretch stretch} it
 * @param lease how long a dead holder blocks the others, for every subject
 * @param members the sizes of the groups whose messages are counted on sockets
 * @param simulatedMembers the sizes of those that are simulated
 * @param scalePercents the sizes of the scale runs, as percentages of the full size
 */
public record Effort(
    Duration warmUp,
    int rounds,
    Duration round,
    Duration lease,
    List<Integer> members,
    List<Integer> simulatedMembers,
    List<Integer> scalePercents) {
  /** The run that the manual quotes. */
  public static final Effort FULL =
      new Effort(
          Duration.ofSeconds(20),
          5,
          Duration.ofMillis(300),
          Timing.DEFAULT.lease(),
          List.of(2, 4, 8, 16, 32),
          List.of(32, 200),
          List.of(10, 100));

  /** Every measure, with short rounds and small sizes. */
  public static final Effort QUICK =
      new Effort(
          Duration.ofSeconds(3),
          3,
          Duration.ofMillis(150),
          Timing.DEFAULT.lease(),
          List.of(2, 8, 32),
          List.of(100),
          List.of(10));

  /** Returns a copy with other times for the speed runs. */
  public Effort withRounds(Duration warmUp, int rounds, Duration round) {
    return new Effort(warmUp, rounds, round, lease, members, simulatedMembers, scalePercents);
  }
}
