package io.dmutex.comparison.plan;

import io.dmutex.comparison.subject.Family;
import io.dmutex.comparison.subject.Subject;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What to measure.
 *
 * @param chosenNetworks if there are none, each workload runs on its usual ones
 * @param jvmOptions further options for the JVMs that the subjects run in
 */
public record Plan(
    Set<Subject> subjects,
    Set<Workload> workloads,
    Set<Network> chosenNetworks,
    Effort effort,
    List<String> jvmOptions) {
  /** Returns the networks on which any workload runs, from the fastest. */
  public List<Network> networks() {
    return Stream.of(Network.values()).filter(one -> !workloadsOn(one).isEmpty()).toList();
  }

  /** Returns the workloads that run on a network. */
  public List<Workload> workloadsOn(Network network) {
    return workloads.stream()
        .filter(
            one ->
                (chosenNetworks.isEmpty() ? one.usualNetworks() : chosenNetworks).contains(network))
        .toList();
  }

  /** Returns the workloads that a subject can run. */
  public List<Workload> workloadsOf(Subject subject) {
    return workloads.stream().filter(one -> one.suits(subject)).toList();
  }

  /** Returns the chosen subjects that talk to one of these. */
  public List<Subject> subjectsOf(Family... families) {
    return subjects.stream().filter(one -> List.of(families).contains(one.family())).toList();
  }
}
