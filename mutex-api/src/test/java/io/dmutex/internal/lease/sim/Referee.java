package io.dmutex.internal.lease.sim;

import io.dmutex.Hold;
import io.dmutex.spi.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Sees every grant, and checks limits, fencing, minimum holds, and that holders are told first. */
final class Referee {
  private final Timeline time;
  private final long lease;
  private final SimulatedServer server;

  /** For each name, the grants that may still be in force. */
  private final Map<String, List<Grant>> recentByName = new HashMap<>();

  private final Map<String, Long> highestToken = new HashMap<>();
  private final Map<String, Long> highestExclusiveToken = new HashMap<>();
  private final Set<String> brokenIds = new HashSet<>();
  private final Set<String> idsWithMinimum = new HashSet<>();
  private final List<String> violations = new ArrayList<>();
  private long forgotAt = Long.MIN_VALUE / 2;
  private int grants;
  private int losses;

  /** One hold, and what its process has heard and done. */
  static final class Grant {
    final Wish wish;
    final Hold hold;
    final SimulatedProcess process;
    boolean ended;

    /** Whether a hold that excludes it has been granted since. */
    private boolean succeeded;

    /** The last time at which it was seen to be valid. */
    private long validAt;

    Grant(Wish wish, Hold hold, SimulatedProcess process) {
      this.wish = wish;
      this.hold = hold;
      this.process = process;
    }
  }

  Referee(Timeline time, long lease, SimulatedServer server) {
    this.server = server;
    this.time = time;
    this.lease = lease;
  }

  /** Checks a new hold, and returns its record. */
  Grant admit(Wish wish, Hold hold, SimulatedProcess process) {
    Grant grant = new Grant(wish, hold, process);
    hold.onLost(
        loss -> {
          grant.ended = true;
          losses++;
        });
    if (wish.minHold() > 0) {
      idsWithMinimum.add(hold.id());
    }
    // One that has lapsed on its way to the caller may be reported after its successor.
    if (hold.isValid()) {
      grants++;
      grant.validAt = time.now();
      for (String name : wish.names()) {
        checkRoom(name, grant);
        checkToken(name, grant);
      }
    }
    return grant;
  }

  /** Checks that a process which acts on a hold has not been succeeded. */
  void use(Grant grant) {
    if (grant.hold.isValid()) {
      grant.validAt = time.now();
      if (grant.succeeded) {
        report(grant.wish.names() + " was valid after its successor had begun");
      }
    }
  }

  void noteBreak(String holdId) {
    brokenIds.add(holdId);
  }

  void noteForgetting() {
    forgotAt = time.now();
  }

  boolean hasForgottenSince(long moment) {
    return forgotAt >= moment;
  }

  /** Tells whether a caller has been given that hold, with a minimum. */
  boolean knowsMinimumOf(String holdId) {
    return idsWithMinimum.contains(holdId);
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

  private void checkRoom(String name, Grant next) {
    List<Grant> others = recentByName.computeIfAbsent(name, unused -> new ArrayList<>());
    // The listeners first: asking a hold would prompt them. Only a process that runs can be told.
    if (!hasRoom(next, others, other -> !other.ended && other.process.hasRunFor(lease))) {
      report(name + " was granted before a holder was told");
    }
    if (!hasRoom(next, others, Referee::isValid)) {
      report(name + " has too many valid holds");
    } else if (!hasRoom(next, others, other -> isValid(other) || isInMinimum(name, other))) {
      report(name + " was granted within a minimum hold");
    }
    others.forEach(other -> other.succeeded |= next.wish.excludes(other.wish));
    others.removeIf(other -> other.ended && minimumEnd(name, other) < time.now());
    others.add(next);
  }

  private void checkToken(String name, Grant next) {
    long token = next.hold.fencingToken(name);
    boolean exclusive = next.wish.limit() == Limits.EXCLUSIVE;
    if (token <= (exclusive ? highestToken : highestExclusiveToken).getOrDefault(name, 0L)) {
      report(name + " has a token that did not rise");
    }
    highestToken.merge(name, token, Math::max);
    highestExclusiveToken.merge(name, exclusive ? token : 0, Math::max);
  }

  private static boolean hasRoom(Grant next, List<Grant> others, Predicate<Grant> counts) {
    List<Grant> holders = others.stream().filter(counts).toList();
    return holders.size() < next.wish.limit()
        && holders.stream().allMatch(holder -> holders.size() < holder.wish.limit());
  }

  private static boolean isValid(Grant grant) {
    return grant.process.hasRunFor(0) && grant.hold.isValid();
  }

  /** A server may forget a minimum, but a hold that is valid a lease later has put it back. */
  private boolean isInMinimum(String name, Grant grant) {
    boolean isStored = forgotAt < grantedAt(name, grant) || forgotAt + lease < grant.validAt;
    return isStored && time.now() < minimumEnd(name, grant) && !brokenIds.contains(grant.hold.id());
  }

  /** A holder tells what is left of it by its own clock, which may be fast. */
  private long minimumEnd(String name, Grant grant) {
    return grantedAt(name, grant) + grant.wish.minHold() * 97 / 100;
  }

  private long grantedAt(String name, Grant grant) {
    return server.grantedAt(name, grant.hold.fencingToken(name));
  }
}
