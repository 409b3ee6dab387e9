package io.dmutex.comparison.report;

import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.Speed;
import io.dmutex.comparison.subject.Subject;
import org.jspecify.annotations.Nullable;

/** The grants a second that a network and a hold would allow if computing took no time. */
final class PhysicalLimit {
  static final String EXPLANATION =
      """
      A limit is the rate that the measured round trip and the hold would allow if computing took \
      no time. A thread alone needs two round trips for a grant on a server, one in a central or \
      Ricart-Agrawala group, and a lap of four on the ring. A busy lock needs the hold and a \
      hand-over: one round trip through a server or a coordinator, or half of one between members. \
      On a hot lock, dmutex can serve a client's 16 threads for one hand-over. Readers and their \
      writer take turns, and only a lock that passes the writer over can exceed that limit. On \
      loopback the processor sets the pace long before the network does.\
      """;

  private PhysicalLimit() {}

  /** Returns the limit of a measured speed, or null if its network's round trip is unknown. */
  static @Nullable Double of(Speed speed, Results results) {
    return results
        .roundTripOf(speed.network())
        .map(trip -> 1e3 / millisPerGrant(speed.subject(), speed.workload(), trip.millis()))
        .orElse(null);
  }

  private static double millisPerGrant(Subject subject, Workload workload, double roundTrip) {
    double hold = (double) workload.hold().toNanos() / 1e6;
    double alone = tripsAlone(subject) * roundTrip;
    double handOver = tripsToHandOver(subject, workload) * roundTrip;
    int threadsInARow = subject.isOurs() ? Workload.HOT_THREADS / Workload.HOT_CLIENTS : 1;
    return switch (workload) {
      case SOLO, FRESH, SOLO_SHARED, SOLO_PERMIT, OLD_SNAPSHOT -> alone;
      case SPREAD -> alone / Workload.THREADS;
      case CONTENDED -> hold + handOver;
      case HOT, HOT_1MS -> hold + handOver / threadsInARow;
      case READERS -> 2 * (hold + handOver) / (Workload.READER_COUNT + 1);
      case PERMITS -> (hold + handOver) / Workload.PERMIT_COUNT;
    };
  }

  /** A member does not wait for its release, as a server's client does. */
  private static double tripsAlone(Subject subject) {
    return switch (subject) {
      case CENTRAL, RICART_AGRAWALA -> 1;
      case TOKEN_RING -> Workload.CLIENTS / 2.0;
      default -> 2;
    };
  }

  private static double tripsToHandOver(Subject subject, Workload workload) {
    return switch (subject) {
      case RICART_AGRAWALA, TOKEN_RING -> 0.5;
      // Where the coordinator contends too, its own turn needs no message.
      case CENTRAL -> workload == Workload.CONTENDED ? 1 - 1.0 / Workload.CLIENTS : 1;
      default -> 1;
    };
  }
}
