package io.dmutex.internal.lease.sim;

import io.dmutex.Hold;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sees every grant, and checks exclusion, fencing, and that the last holder was told first. */
final class Referee {
  private final long lease;
  private final Map<String, Grant> lastByName = new HashMap<>();
  private final List<String> violations = new ArrayList<>();
  private int grants;
  private int losses;

  /** One hold, and what its process has heard and done. */
  static final class Grant {
    final Hold hold;
    final SimulatedProcess process;
    boolean ended;

    Grant(Hold hold, SimulatedProcess process) {
      this.hold = hold;
      this.process = process;
    }
  }

  Referee(long lease) {
    this.lease = lease;
  }

  /** Checks a new hold of the names, and returns its record. */
  Grant admit(List<String> names, Hold hold, SimulatedProcess process) {
    Grant grant = new Grant(hold, process);
    hold.onLost(
        loss -> {
          grant.ended = true;
          losses++;
        });
    // One that has lapsed on its way to the caller may be reported after its successor.
    if (hold.isValid()) {
      grants++;
      for (String name : names) {
        Grant last = lastByName.put(name, grant);
        if (last != null) {
          compare(name, last, hold);
        }
      }
    }
    return grant;
  }

  void report(String violation) {
    violations.add(violation);
  }

  List<String> violations() {
    return violations;
  }

  int grants() {
    return grants;
  }

  int losses() {
    return losses;
  }

  private void compare(String name, Grant last, Hold next) {
    // The listener first: asking the hold would prompt it. Only a process that runs can be told.
    if (!last.ended && last.process.hasRunFor(lease)) {
      report(name + " was granted before its holder was told");
    }
    if (last.process.hasRunFor(0) && last.hold.isValid()) {
      report(name + " has two valid holds");
    }
    if (next.fencingToken(name) <= last.hold.fencingToken(name)) {
      report(name + " has a token that did not rise");
    }
  }

  /** Checks that a process which acts on a hold has not been succeeded. */
  void use(List<String> names, Grant grant) {
    if (grant.hold.isValid()
        && names.stream().anyMatch(name -> !grant.equals(lastByName.get(name)))) {
      report(names + " was valid after its successor had begun");
    }
  }
}
