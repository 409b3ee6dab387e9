package io.dmutex.peer.internal.sim;

import io.dmutex.spi.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Sees every attempt of every process, and checks exclusion, told-first, minimum holds and tokens.
 * A hold never turns valid again, so only a grant can break one of them: checking each checks every
 * step. The rules are stated here afresh, rather than read from the code under test.
 */
final class SafetyChecker {
  /** What has been granted on one name. */
  private static final class History {
    final List<SimulatedAttempt> holds = new ArrayList<>();
    final Set<Long> permitTokens = new HashSet<>();
    long highestToken;
    long highestExclusive;
    long highestPermit;
  }

  /** What was so when an attempt was made. */
  private record Start(long time, long highestPermit, int memoryLosses) {}

  private final Simulation simulation;
  private final long notice;
  private final Map<String, History> histories = new HashMap<>();
  private final Map<SimulatedAttempt, Start> starts = new HashMap<>();
  private final Set<SimulatedAttempt> open = new LinkedHashSet<>();
  private long grants;

  SafetyChecker(Simulation simulation, long lease) {
    this.simulation = simulation;
    notice = lease / 8 - lease / 32; // The margin, less the drift.
  }

  long grants() {
    return grants;
  }

  /** Returns the holds on a name that may still count, and perhaps some that have just ended. */
  List<SimulatedAttempt> holdsOn(String name) {
    return history(name).holds;
  }

  void watch(SimulatedAttempt attempt) {
    open.add(attempt);
    long highestPermit = history(attempt.name()).highestPermit;
    starts.put(
        attempt, new Start(simulation.clock().now(), highestPermit, simulation.memory().losses()));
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
    History history = history(next.name());
    history.holds.removeIf(hold -> !mayBeInside(hold) && !hasItsMinimum(hold));
    requireRoom(next, SimulatedAttempt::isValid, "Exclusion: %s was granted beside %s");
    requireRoom(next, this::mayBeInside, "Told first: %s was granted before %s had notice");
    requireRoom(next, hold -> true, "Minimum hold: %s was granted within that of one of %s");
    history.holds.add(next);
    checkToken(next, history);
  }

  private void requireRoom(
      SimulatedAttempt next, Predicate<SimulatedAttempt> counts, String complaint) {
    List<SimulatedAttempt> others = holdsOn(next.name()).stream().filter(counts).toList();
    if (others.size() >= next.limit()
        || others.stream().anyMatch(other -> others.size() >= other.limit())) {
      throw new Violation(complaint.formatted(next, others));
    }
  }

  private void checkToken(SimulatedAttempt next, History history) {
    long token = next.token();
    long floor = history.highestExclusive;
    if (next.limit() == Limits.EXCLUSIVE) {
      floor = history.highestToken;
      history.highestExclusive = token;
    } else if (next.limit() != Limits.SHARED) {
      // Grants that are under way together may reach their callers in either order.
      floor = Math.max(floor, startOf(next).highestPermit());
      history.highestPermit = Math.max(history.highestPermit, token);
      if (!history.permitTokens.add(token)) {
        throw new Violation("Fencing: " + next + " has the token of an earlier permit");
      }
    }
    history.highestToken = Math.max(history.highestToken, token);
    if (token <= floor) {
      throw new Violation("Fencing: the token of " + next + " is not above an earlier one");
    }
  }

  private boolean mayBeInside(SimulatedAttempt hold) {
    return hold.mayBeInside() && hold.remaining() > -notice;
  }

  /** The minimum began after the attempt did, on a clock that may be fast. */
  private boolean hasItsMinimum(SimulatedAttempt hold) {
    Start start = startOf(hold);
    double passed = (simulation.clock().now() - start.time()) * (1 + simulation.settings().drift());
    return passed < hold.minimum() && start.memoryLosses() == simulation.memory().losses();
  }

  private Start startOf(SimulatedAttempt attempt) {
    return Objects.requireNonNull(starts.get(attempt));
  }

  private History history(String name) {
    return histories.computeIfAbsent(name, unused -> new History());
  }
}
