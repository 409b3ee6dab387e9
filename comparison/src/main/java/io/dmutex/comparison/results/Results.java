package io.dmutex.comparison.results;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.subject.Subject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * All that a run found. A run appends to the lists; a measure that it left out has an empty one.
 *
 * @param format {@link ResultsFile#FORMAT}
 * @param problems overlaps, and the steps that could not be measured
 */
public record Results(
    int format,
    Setup setup,
    List<RoundTrip> roundTrips,
    List<Speed> speed,
    List<Messages> messages,
    List<Failure> failures,
    List<Interrupts> interrupts,
    List<Scale> scale,
    List<CodeSize> code,
    List<String> problems) {
  /** Returns results that have nothing in them yet. */
  public static Results empty(Setup setup) {
    return new Results(
        ResultsFile.FORMAT,
        setup,
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>());
  }

  /** Returns one cell of the speed table, if it was measured. */
  public Optional<Speed> speedOf(Subject subject, Workload workload, Network network) {
    return speedsOf(workload, network).stream().filter(one -> one.subject() == subject).findAny();
  }

  /** Returns all subjects' speeds at one workload on one network. */
  public List<Speed> speedsOf(Workload workload, Network network) {
    return speed.stream()
        .filter(one -> one.workload() == workload && one.network() == network)
        .sorted(Comparator.comparing(Speed::subject))
        .toList();
  }

  /** Returns a subject's trial of a fault, if there was one. */
  public Optional<Failure> failureOf(Subject subject, Failure.Fault fault) {
    return failures.stream()
        .filter(one -> one.subject() == subject && one.fault() == fault)
        .findAny();
  }

  /** Returns a network's measured round trip, if there is one. */
  public Optional<RoundTrip> roundTripOf(Network network) {
    return roundTrips.stream().filter(one -> one.network() == network).findAny();
  }
}
