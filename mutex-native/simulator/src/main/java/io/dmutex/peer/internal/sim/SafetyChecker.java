package io.dmutex.peer.internal.sim;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Sees every attempt of every process, and checks exclusion, told-first and rising tokens. A hold
 * never turns valid again, so only a grant can break one of them: checking each checks every step.
 */
final class SafetyChecker {
  private final long notice;
  private final Map<String, SimulatedAttempt> lastGranted = new HashMap<>();
  private final Set<SimulatedAttempt> open = new LinkedHashSet<>();
  private long grants;

  SafetyChecker(long lease) {
    // Stated here rather than read from the code under test: the margin, less the drift.
    notice = lease / 8 - lease / 32;
  }

  long grants() {
    return grants;
  }

  void watch(SimulatedAttempt attempt) {
    open.add(attempt);
  }

  void forget(SimulatedAttempt attempt) {
    open.remove(attempt);
  }

  void endAllOf(SimulatedProcess process) {
    List.copyOf(open).stream()
        .filter(attempt -> attempt.process() == process)
        .forEach(SimulatedAttempt::endNow);
  }

  void admit(SimulatedAttempt next) {
    grants++;
    SimulatedAttempt last = lastGranted.put(next.name(), next);
    if (last != null && last.isValid()) {
      throw new Violation("Exclusion: " + next + " was granted while " + last + " was valid");
    }
    if (last != null && last.mayBeInside() && last.remaining() > -notice) {
      throw new Violation("Told first: " + next + " was granted before " + last + " had notice");
    }
    if (next.token() <= (last == null ? 0 : last.token())) {
      throw new Violation("Fencing: the token of " + next + " is not above that of " + last);
    }
  }
}
