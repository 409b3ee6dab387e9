package io.dmutex.comparison.plan;

import io.dmutex.comparison.subject.Family;
import io.dmutex.comparison.subject.Subject;
import java.util.List;
import java.util.Set;

/**
 * What to measure.
 *
 * @param jvmOptions further options for the JVMs that the subjects run in
 */
public record Plan(
    Set<Subject> subjects,
    Set<Workload> workloads,
    Set<Network> networks,
    Effort effort,
    List<String> jvmOptions) {
  /** Returns the chosen subjects that talk to one of these. */
  public List<Subject> subjectsOf(Family... families) {
    return subjects.stream().filter(one -> List.of(families).contains(one.family())).toList();
  }
}
